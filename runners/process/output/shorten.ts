export function shorten(text: string, length: number): string {
  // A copy, since a slice would keep the whole of a huge text alive.
  return text.length > length ? `${Buffer.from(text.slice(0, length - 1))}…` : text;
}

export function oneLine(text: string, length = 200): string {
  return shorten(text.trim().replace(/\s+/g, " "), length);
}
