import { Ledger } from "../../../base/ledger/ledger.js";
import { checkClaims } from "./claims.js";
import type { Diagnosis } from "./diagnosis.js";

/** It reads the whole ledger, so it finds damage that no other command has met yet. */
export function checkLedger(commonDir: string): Diagnosis[] {
  if (!Ledger.exists(commonDir)) return [];
  const ledger = new Ledger(commonDir);
  try {
    ledger.verify();
    return checkClaims(ledger);
  } finally {
    ledger.close();
  }
}
