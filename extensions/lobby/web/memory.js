// What this tab was doing, kept through a reload of the page and a new login under the same name.

import { saved } from "../reynard-kit.js";

const memory = saved("memory", {}, { perTab: true });

export const recall = () => memory.get();
export const remember = (values) => memory.set({ ...recall(), ...values });
export const forget = () => memory.set(null);
