// The module that the server serves as reynard.js, at its root. So its own URL says where the server is.

import { setDefaultServer } from "./urls.js";

export * from "./index.js";

// pack.js leaves this statement out of the npm package.
if (import.meta.url.startsWith("http")) setDefaultServer(import.meta.url.replace(/[^/?#]*([?#].*)?$/, ""));
