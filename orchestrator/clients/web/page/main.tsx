import { render } from "preact";
import { App } from "./app.js";
import { onShortcut } from "./keys.js";

addEventListener("keydown", onShortcut);
render(<App />, document.body.appendChild(document.createElement("div")));
