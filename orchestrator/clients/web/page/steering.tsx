import { createContext, type VNode } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Order } from "../protocol.js";
import { request } from "./requests.js";

export interface Notice {
  text: string;
  isFailure: boolean;
}

export const Announce = createContext<(notice: Notice) => void>(() => {});

function useOrders(): { isBusy: boolean; give: (order: Order) => Promise<boolean> } {
  const announce = useContext(Announce);
  const [isBusy, setBusy] = useState(false);
  const give = async (order: Order): Promise<boolean> => {
    if (isBusy) return false;
    setBusy(true);
    const { data, failure } = await request<{ message: string }>("orders", order);
    setBusy(false);
    announce({ text: data?.message ?? `${failure?.problem} ${failure?.fix}`, isFailure: !data });
    return Boolean(data);
  };
  return { isBusy, give };
}

const LABELS = { tell: "Tell", approve: "Approve", retry: "Retry", drop: "Drop", stop: "Stop", resume: "Resume" };

interface ButtonProps {
  order: Order;
  label?: string | undefined;
  isPrimary?: boolean;
  /** The button must be pressed a second time, to confirm. */
  isRisky?: boolean;
}

export function OrderButton({
  order,
  label = LABELS[order.verb],
  isPrimary = false,
  isRisky = false,
}: ButtonProps): VNode {
  const { isBusy, give } = useOrders();
  const [isArmed, setArmed] = useState(false);
  const press = ({ detail: clicks }: MouseEvent): void => {
    // The second click of a double click does not confirm.
    if (clicks > 1) return;
    const mustConfirm = isRisky && !isArmed;
    setArmed(mustConfirm);
    if (!mustConfirm) void give(order);
  };
  return (
    <button
      type="button"
      class={isArmed ? "button danger" : isPrimary ? "button primary" : "button"}
      aria-busy={isBusy}
      onClick={press}
      onBlur={() => setArmed(false)}
    >
      {isArmed ? `Really ${order.verb}?` : label}
    </button>
  );
}

interface TellProps {
  line: string;
  prompt: string;
  button: string;
  /** Goes before the words, to say what they are about. */
  preface?: string;
  /** If it is given, the form takes the focus and can be dismissed. */
  onClose?: () => void;
}

export function TellForm({ line, prompt, button, preface = "", onClose }: TellProps): VNode {
  const { isBusy, give } = useOrders();
  const [text, setText] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  const isDismissible = onClose !== undefined;
  useLayoutEffect(() => {
    if (isDismissible) field.current?.focus();
  }, [isDismissible]);
  const send = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (!text.trim()) return field.current?.focus();
    if (!(await give({ verb: "tell", name: line, text: preface + text }))) return;
    setText("");
    onClose?.();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void send(event);
    if (event.key === "Escape") onClose?.();
  };
  return (
    <form class="tell" onSubmit={send}>
      <textarea
        ref={field}
        rows={1}
        aria-label={prompt}
        placeholder={prompt}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <button type="submit" class={text.trim() ? "button primary" : "button"} aria-busy={isBusy}>
        {button}
      </button>
      {onClose && (
        <button type="button" class="button" onClick={onClose}>
          Cancel
        </button>
      )}
    </form>
  );
}
