import { createHash } from "node:crypto";
import type { SettingsLayer } from "../../../briefs/settings/settings-layer.js";

/** A layer as it may be stored. `notify` may hold a webhook's address, so only enough is kept to know it again. */
export function withNotifyDigested(layer: SettingsLayer): SettingsLayer {
  const { notify } = layer;
  return notify === undefined ? layer : { ...layer, notify: createHash("sha256").update(String(notify)).digest("hex") };
}
