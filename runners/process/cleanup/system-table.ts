import { procTable } from "./proc-table.js";
import { psTable } from "./ps-table.js";
import type { ProcessTable } from "./table.js";

export const systemTable: ProcessTable = process.platform === "linux" ? procTable : psTable;
