// The default look. It is in a cascade layer, so any rule of the page's own wins.

const SCREENS = ["connecting", "login", "menu", "waiting", "playing", "over"];
const hiddenElsewhere = SCREENS.map((screen) => `[data-screen="${screen}"] [data-show-in]:not([data-show-in~="${screen}"])`);
const KIT = ":is(.reynard, reynard-login, reynard-status, reynard-chat, reynard-menu, reynard-match, reynard-notices)";

const sheet = new CSSStyleSheet();
sheet.replaceSync(`@layer reynard {
  :root {
    --reynard-accent: light-dark(#b8430b, #fb9a57);
    --reynard-on-accent: light-dark(#fff, #27130a);
    --reynard-background: light-dark(#f7f4ef, #171514);
    --reynard-surface: light-dark(#fff, #242120);
    --reynard-text: light-dark(#26211d, #f1ece6);
    --reynard-muted: light-dark(#6b625a, #b1a79e);
    --reynard-border: light-dark(#d6cec4, #4a443f);
    --reynard-good: light-dark(#19733a, #6fd391);
    --reynard-error: light-dark(#b3261e, #ff9d94);
    --reynard-radius: 0.6rem;
  }
  ${hiddenElsewhere.join(", ")}, ${KIT}[hidden], ${KIT} [hidden] { display: none !important; }

  :root:has(body.reynard) { color-scheme: light dark; }
  body.reynard {
    display: grid; grid-template-columns: minmax(0, 1fr); gap: 1rem; width: min(32rem, 100% - 1.5rem); margin: 1rem auto;
    background: var(--reynard-background); color: var(--reynard-text); font: 1rem/1.45 system-ui, sans-serif;
  }
  body.reynard > header { display: flex; flex-wrap: wrap; gap: 0 1rem; align-items: baseline; justify-content: space-between; }
  body.reynard > section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.75rem; }

  ${KIT}, ${KIT} * { box-sizing: border-box; overflow-wrap: anywhere; }
  ${KIT} :where(h1, h2, p, ol, ul) { margin: 0; }
  ${KIT} :where(h2) { font-size: 1.25em; outline: none; }
  ${KIT} :where(small, .hint) { color: var(--reynard-muted); }
  ${KIT} :where(.error) { color: var(--reynard-error); }
  ${KIT} :where(label) { display: grid; gap: 0.2rem; min-width: 0; text-align: start; }
  ${KIT} :where(button, select, input:not([type=radio], [type=checkbox])) {
    min-width: 0; min-height: 2.75rem; padding: 0.4rem 0.9rem; border: 1px solid var(--reynard-border);
    border-radius: var(--reynard-radius); background: var(--reynard-surface); color: var(--reynard-text); font: inherit;
  }
  ${KIT} :where(button) { font-weight: 600; cursor: pointer; touch-action: manipulation; }
  ${KIT} :where(button:enabled:hover) { border-color: var(--reynard-accent); }
  ${KIT} :where(button:disabled, [aria-busy]) { opacity: 0.6; cursor: default; }
  ${KIT} :where(button.primary) { border-color: transparent; background: var(--reynard-accent); color: var(--reynard-on-accent); }
  ${KIT} :where(button.link, button.dismiss) { min-height: 1.5rem; padding: 0; border: 0; background: none; color: var(--reynard-accent); }
  ${KIT} :where(:focus-visible:not(h2)) { outline: 2px solid var(--reynard-accent); outline-offset: 2px; }
  [data-show-in="playing"][tabindex="-1"] { outline: none; }
  ${KIT} :where(.row) { display: flex; gap: 0.5rem; align-items: end; }
  ${KIT} :where(.row > input, .row > label) { flex: 1; }
  ${KIT} :where(.row input) { width: 100%; }
  ${KIT} :where(.row > button) { flex: none; }
  ${KIT} :where(.standings, .seats) { padding: 0; list-style: none; }
  ${KIT} :where(.standings, .seats) li { display: flex; gap: 0.6rem; align-items: baseline; padding: 0.45rem 0; }
  ${KIT} :where(.standings, .seats) li + li { border-top: 1px solid var(--reynard-border); }
  ${KIT} :where(.standings, .seats) small { overflow-wrap: normal; }
  ${KIT} :where(.standings, .seats) b { flex: none; margin-inline-start: auto; }
  ${KIT} :where(.place) { flex: none; min-width: 1.2em; color: var(--reynard-muted); }
  ${KIT} :where(.me bdi) { font-weight: 700; }

  .reynard-card, reynard-chat, .reynard-notice {
    display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.75rem; padding: 1rem; border: 1px solid var(--reynard-border);
    border-radius: calc(var(--reynard-radius) * 1.5); background: var(--reynard-surface); color: var(--reynard-text);
  }
  /* These take no room while they show nothing. A live region stays in the page, or its first words would not be read out. */
  reynard-login, reynard-menu, reynard-match { display: contents; }
  .reynard-card :is(ol, ul, .mine, [role=timer]):empty { display: none; }
  .reynard-card :is([role=alert], [role=status]):empty { position: absolute; }

  reynard-login .who { display: flex; gap: 1rem; justify-content: space-between; }
  reynard-login .who button { flex: none; }
  reynard-login .ways { display: flex; flex-wrap: wrap; gap: 0.25rem 1rem; accent-color: var(--reynard-accent); }
  reynard-login .ways label { display: flex; align-items: center; min-height: 2rem; }

  reynard-status { display: inline-flex; gap: 0.4em; align-items: center; color: var(--reynard-muted); font-size: 0.9em; }
  reynard-status::before { content: ""; width: 0.6em; height: 0.6em; border-radius: 50%; background: currentColor; }
  reynard-status[data-status=connected]::before { background: var(--reynard-good); }
  reynard-status[data-status=reconnecting] { color: var(--reynard-error); }

  reynard-chat { display: flex; flex-direction: column; gap: 0.5rem; height: 14rem; }
  reynard-chat .log { flex: 1; min-height: 0; overflow: hidden auto; }
  reynard-chat .private { font-style: italic; }
  reynard-chat .recipient { align-self: start; }

  reynard-menu [name=code] { letter-spacing: 0.15em; text-transform: uppercase; }
  reynard-menu .mine, reynard-match :is(.details, .invitation) { display: grid; grid-template-columns: minmax(0, 1fr); gap: 0.6rem; }
  reynard-match h2 { text-align: center; }
  reynard-match .code {
    color: var(--reynard-accent); font: 700 clamp(2.2rem, 11vw, 4.5rem)/1.1 ui-monospace, monospace;
    letter-spacing: 0.12em; text-align: center; user-select: all;
  }
  reynard-match .ready { color: var(--reynard-good); }
  reynard-match .actions { flex-wrap: wrap; justify-content: end; }
  reynard-match .reynard-card .actions > :first-child { flex: 1; }

  reynard-notices {
    position: fixed; inset: 0.75rem 0.75rem auto; z-index: 1000; display: grid; gap: 0.5rem; justify-items: center; pointer-events: none;
  }
  .reynard-notice {
    display: flex; flex-wrap: wrap; align-items: center; width: min(28rem, 100%); max-height: 45vh; padding: 0.6rem 1rem;
    overflow: auto; box-shadow: 0 0.3rem 1.2rem #0004; pointer-events: auto;
  }
  .reynard-notice:has(> button:not(.dismiss)) { max-height: 90vh; }
  .reynard-notice p { flex: 1 1 10rem; }
  .reynard-notice.error { border-color: var(--reynard-error); }
  .reynard-notice.announcement { border-color: var(--reynard-accent); font-weight: 600; }
  .reynard-notice .dismiss { width: 1.5rem; color: var(--reynard-muted); font-size: 1.2em; }
}`);
document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
