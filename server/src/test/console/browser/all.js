// ConsoleIT runs these, in this order, against the packaged product and a Chromium that it has started.

import "./sign-in.js";
import "./sources.js";
import "./tables.js";
import "./editor.js";
import "./frame.js";
