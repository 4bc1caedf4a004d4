import { Fragment, type VNode } from "preact";
import { plural } from "../../../../briefs/common/text.js";
import { dollars } from "../../../views/cost.js";
import type { Board } from "../protocol.js";
import { lineHref } from "./address.js";
import { useFilter } from "./filter.js";
import { Empty, State } from "./parts.js";
import { Windowed } from "./windowed.js";

export function BoardView({ board, isFinding }: { board: Board; isFinding: boolean }): VNode {
  const { shown, controls } = useFilter(board.rows, isFinding);
  return (
    <>
      {controls}
      <div class="card">
        {shown.length === 0 && <Empty title="No line matches" />}
        <Windowed rows={shown} rowHeight={37}>
          {(rows, start) =>
            rows.map(({ id, title, state, reason, milestone, attempts, files, usd }, at) => (
              <Fragment key={id}>
                {milestone && milestone !== shown[start + at - 1]?.milestone && <h2 class="band">{milestone}</h2>}
                <a class="row board-row" href={lineHref(id)} data-step>
                  <State state={state} />
                  <span class="id clipped">{id}</span>
                  <span class="title clipped">{title}</span>
                  <span class="why muted clipped" title={reason ?? ""}>
                    {reason ?? (files > 0 && plural(files, "file"))}
                  </span>
                  <span class="figure">{attempts > 1 && plural(attempts, "attempt")}</span>
                  <span class="figure">{usd ? dollars(usd) : ""}</span>
                </a>
              </Fragment>
            ))
          }
        </Windowed>
      </div>
    </>
  );
}
