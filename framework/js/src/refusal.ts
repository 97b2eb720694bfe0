/** A "no" from the server, or from the client when the connection fails. Its `message` is for people. */
export class Refusal extends Error {
  /** What a program acts on, such as `roomFull`. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.name = "Refusal";
    this.code = code;
  }
}

export interface Reason {
  code: string;
  message: string;
}

export const refusalFrom = ({ code, message }: Reason) => new Refusal(code, message);
export const lost = (message = "The connection was lost.") => new Refusal("connectionLost", message);
