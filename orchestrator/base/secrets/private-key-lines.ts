const BEGIN = /-----BEGIN [A-Z ]*PRIVATE KEY/;
const BODY = /[A-Za-z\d+/]{40,}={0,2}/g;
const LAST_OF_BODY = /(?:^|[\s"'+])([A-Za-z\d+/]{8,}={0,2})\W*$/;
/** An encrypted key has two headers and a blank line before its body. */
const MOST_OTHER_LINES = 4;

/** Picks the lines of private keys out of text that arrives in pieces, where a scanner would wait for the key's end. */
export class PrivateKeyLines {
  private linesLeft = 0;
  private isInBody = false;

  in(text: string): string[] {
    if (this.linesLeft === 0 && !BEGIN.test(text)) return [];
    return text.split(/\n|\\n/).flatMap((line) => this.inLine(line));
  }

  private inLine(line: string): string[] {
    if (BEGIN.test(line)) this.linesLeft = MOST_OTHER_LINES + 1;
    if (this.linesLeft === 0) return [];
    const body = line.match(BODY) ?? [];
    const last = this.isInBody && body.length === 0 ? (LAST_OF_BODY.exec(line)?.slice(1) ?? []) : [];
    this.isInBody = body.length > 0;
    this.linesLeft = line.includes("-----END") ? 0 : this.isInBody ? MOST_OTHER_LINES : this.linesLeft - 1;
    // A diff's leading `+` is also a base64 character, so it is taken off.
    return [...body, ...last].map((part) => part.replace(/^\+/, ""));
  }
}
