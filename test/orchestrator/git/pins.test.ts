import { tempRepo } from "../../support/temp-repo.js";
import { testPins } from "./pin-stories.js";

testPins(() => tempRepo());
