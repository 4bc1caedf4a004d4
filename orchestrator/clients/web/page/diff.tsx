import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { fenced } from "../../../../briefs/common/text.js";
import { describeFinding } from "../../../../briefs/roles/setbacks.js";
import type { LineReport } from "../../../index.js";
import type { Change } from "../protocol.js";
import { linePath } from "./address.js";
import { type DiffRow, isReworked, rowsOf, tokensOf } from "./diff-rows.js";
import type { Token } from "./highlight.js";
import { Empty, Pending, Remark } from "./parts.js";
import { useRequest } from "./requests.js";
import { TellForm } from "./steering.js";
import { Windowed } from "./windowed.js";

export function DiffView({ report }: { report: LineReport }): VNode {
  const { id, commit, state } = report;
  const [earlier, findings] = isReworked(report.history) ? [report.findings, []] : [[], report.findings];
  const loaded = useRequest<Change>(linePath(id, "diff"), `${commit} ${state === "merged"}`);
  const text = loaded.data?.text ?? "";
  const { rows, unplaced } = useMemo(() => rowsOf(text, findings), [text, JSON.stringify(findings)]);
  if (!loaded.data) return <Pending loaded={loaded} />;
  if (rows.length === 0) return <Empty title="No change">A session's work appears here when the session ends.</Empty>;
  return (
    <>
      <p class="hint">Press a row's number to comment on it. The comment goes to the builder, and the line goes on.</p>
      {earlier.map((finding) => (
        <Remark key={finding.text} by="Reviewer, of earlier work" text={describeFinding(finding)} />
      ))}
      {unplaced.map((finding) => (
        <Remark key={finding.text} text={describeFinding(finding)} />
      ))}
      <div class="card diff">
        <Windowed rows={rows} rowHeight={20}>
          {(block, start) => (
            <Rows line={id} rows={block} isAfterHunk={(at) => rows[start + at - 1]?.kind === "hunk"} />
          )}
        </Windowed>
      </div>
      {loaded.data.isCut && (
        <p class="hint">
          The diff is too long to show whole. For all of it: <code>autobuild diff {id}</code>
        </p>
      )}
    </>
  );
}

function Rows({
  line,
  rows,
  isAfterHunk,
}: {
  line: string;
  rows: DiffRow[];
  isAfterHunk: (at: number) => boolean;
}): VNode {
  const tokens = useMemo(() => tokensOf(rows), [rows[0]]);
  return (
    <>
      {rows.map((row, at) => (
        <div key={`${row.path} ${row.kind} ${row.new ?? row.old ?? at}`}>
          {row.kind === "file" ? (
            <h2 class="file">
              <span>{row.path}</span> <span class="muted">{row.text}</span>
            </h2>
          ) : row.kind === "hunk" ? (
            <div class="hunk clipped">{row.text}</div>
          ) : (
            <Code line={line} row={row} tokens={tokens.get(row) ?? []} isTabStop={isAfterHunk(at)} />
          )}
          {row.findings.map((finding) => (
            <Remark key={finding.text} text={row.kind === "file" ? describeFinding(finding) : finding.text} />
          ))}
        </div>
      ))}
    </>
  );
}

function Code({
  line,
  row,
  tokens,
  isTabStop,
}: {
  line: string;
  row: DiffRow;
  tokens: Token[];
  isTabStop: boolean;
}): VNode {
  const [isCommenting, setCommenting] = useState(false);
  const gutter = useRef<HTMLButtonElement>(null);
  const where = row.new ? `${row.path}:${row.new}` : `${row.path}, removed line ${row.old}`;
  const close = (): void => {
    setCommenting(false);
    gutter.current?.focus();
  };
  return (
    <>
      <div class={`code ${row.kind}`}>
        <button
          type="button"
          ref={gutter}
          aria-label={`Comment on ${where}`}
          tabIndex={isTabStop ? 0 : -1}
          onClick={() => setCommenting(true)}
          data-step
        >
          <span>{row.old}</span>
          <span>{row.new}</span>
        </button>
        <pre>{tokens.map(({ text, kind }) => (kind ? <span class={kind}>{text}</span> : text))}</pre>
      </div>
      {isCommenting && (
        <div class="comment">
          <TellForm
            line={line}
            prompt="Your comment"
            button="Send"
            preface={`About ${where}:\n${fenced(row.text)}\n`}
            onClose={close}
          />
        </div>
      )}
    </>
  );
}
