import { listSome } from "../../../briefs/common/text.js";
import { together } from "../../../briefs/common/together.js";
import { withFilesOf } from "../../base/git/edit-tree.js";
import { differingLines, hasMarkers, isBinary, lostLines, type Text, textAt } from "../../base/git/lost-change.js";
import { merge, type Sides } from "../../base/git/merge.js";
import { whilePinned } from "../../base/ledger/while-pinned.js";
import type { Generated } from "../../work/executor.js";
import type { RepoContext } from "../context.js";
import { isGenerated, runGenerators } from "./generators.js";

/**
 * Makes a merge's generated files again from its sources. A lockfile also holds choices that no source does, such as a
 * version that was moved, and its command keeps only those of the file that it starts from. So several starts are
 * tried, until one gives a result with both sides' choices.
 */
export class Regeneration {
  /** By the tree that the commands ran on. */
  private readonly runs = new Map<string, Generated>();

  constructor(
    private readonly place: RepoContext,
    private readonly sides: Sides,
    /** The merged tree. Only the generated files may hold markers. */
    private readonly tree: string,
    private readonly paths: string[],
    private readonly signal: AbortSignal,
  ) {}

  /** Unset when the commands fail, or every result loses a side's change. */
  async keepingBothSides(): Promise<string | undefined> {
    const { ours, theirs } = this.sides;
    let isEverMade = false;
    for await (const source of this.starts()) {
      const made = await this.from(source);
      if (!made) continue;
      isEverMade = true;
      if ((await this.keeps(theirs, ours, source, made)) && (await this.keeps(ours, theirs, source, made))) return made;
    }
    const failure = isEverMade ? undefined : [...this.runs.values()][0]?.failure;
    if (failure)
      this.place.run.warn(
        "generator-failed",
        `${listSome(this.paths)} could not be made again: ${failure.command} failed.`,
        { output: failure.output },
      );
    return undefined;
  }

  /** What the commands make of the merged sources, starting from `source`'s generated files. */
  async from(source: string): Promise<string | undefined> {
    return this.make(await this.startFrom(source));
  }

  /** The merged sources with `source`'s generated files, or with our side's where those hold markers. */
  async startFrom(source: string): Promise<string> {
    const { repo } = this.place;
    const texts = await together(this.paths.map((path) => textAt(repo, `${source}:${path}`)));
    const marked = this.paths.filter((_, at) => hasMarkers(texts[at]));
    return withFilesOf(repo, await withFilesOf(repo, this.tree, source, this.paths), this.sides.ours, marked);
  }

  private async *starts(): AsyncGenerator<string> {
    const { sides } = this;
    yield* [this.tree, sides.ours, sides.theirs];
    // These three have the same sources, so they differ only in each side's own choices, which seldom conflict.
    const [ours, theirs] = [await this.from(sides.ours), await this.from(sides.theirs)];
    const base = ours && theirs && (await this.from(sides.base));
    if (!base) return;
    const { repo, run } = this.place;
    const { tree } = await merge(repo, { base, ours, theirs, drivers: run.record.origin.baseline });
    yield tree;
  }

  /** Whether `made`, which started from `source`, has what `side` chose. What follows from its sources may have changed. */
  private async keeps(side: string, otherSide: string, source: string, made: string): Promise<boolean> {
    const { repo, run } = this.place;
    const hasSources = (await repo.changedPaths(this.sides.base, side)).some((path) => !isGenerated(run, path));
    for (const path of this.paths) {
      const read = (tree: string): Promise<Text> => textAt(repo, `${tree}:${path}`);
      const [base, changed, other, result] = await together([this.sides.base, side, otherSide, made].map(read));
      if (base === changed) continue;
      if (isBinary(changed)) {
        if (hasSources || (await read(source)) === changed) continue;
        return false;
      }
      const lost = lostLines({ base, changed, other }, result);
      if (lost.length === 0) continue;
      // A side's choices are what differs when its own sources are made from the old file and from its own.
      const implied = hasSources && (await this.make(await withFilesOf(repo, side, this.sides.base, this.paths)));
      const chosen = implied && (await this.make(await repo.treeOf(side)));
      if (!implied || !chosen) return false;
      const choices = differingLines(await read(implied), await read(chosen));
      if (lost.some((line) => choices.has(line))) return false;
    }
    return true;
  }

  private async make(tree: string): Promise<string | undefined> {
    const { place, sides, paths, signal } = this;
    const results = [...this.runs.values()].flatMap((made) => made.tree ?? []);
    const needed = [this.tree, sides.base, sides.ours, sides.theirs, ...results];
    const made =
      this.runs.get(tree) ?? (await whilePinned(place, needed, () => runGenerators(place, tree, paths, signal)));
    this.runs.set(tree, made);
    return made.tree;
  }
}
