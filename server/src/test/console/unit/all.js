// The console's logic that needs no browser.

import "./answers.js";
import "./editing.js";
import "./judging.js";
import "./text.js";
