import type { DeliveryProblem } from "../../base/ledger/records.js";
import type { FileChange } from "./files/file-change.js";

/** What a delivery would do. */
export interface Preview {
  changes: FileChange[];
  /** Why the delivery would write nothing. */
  held?: DeliveryProblem | undefined;
}
