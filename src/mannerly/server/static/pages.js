// A page is { path, title, about, icon, open?, render(view, signal) }. Only an `open` one shows without a login.

import check from "./check-page.js";
import extension from "./extension-page.js";
import keys from "./keys-page.js";
import overview from "./overview-page.js";
import policy from "./policy-page.js";
import review from "./review-page.js";
import scan from "./scan-page.js";

export default [check, review, overview, policy, scan, extension, keys];
