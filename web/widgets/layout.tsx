// The small pieces that every view is made of.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { UNKNOWN } from "./format";

export function Section(props: {
  title: string;
  about?: ComponentChildren;
  tools?: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <section data-title={props.title}>
      <div class="section-head">
        <h2>{props.title}</h2>
        {props.tools && <div class="row">{props.tools}</div>}
      </div>
      {props.about && <p class="muted about">{props.about}</p>}
      {props.children}
    </section>
  );
}

export function Nothing({ children }: { children: ComponentChildren }) {
  return <p class="nothing">{children}</p>;
}

type Fact = [label: string, value: string | number | null | undefined, note?: string | null];

/** Labelled figures. Those that are not known are left out. */
export function Facts({ facts }: { facts: Fact[] }) {
  const known = facts.filter(([, value]) => value != null && value !== UNKNOWN);
  if (known.length === 0) return null;
  return (
    <dl class="facts">
      {known.map(([label, value, note]) => (
        <div>
          <dt>{label}</dt>
          <dd>{value}</dd>
          {note && <dd class="muted">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

export type Tone = "good" | "error" | "warning" | "note";

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** Not shown where there is nothing to choose. */
export function Select<Item>(props: {
  label: string;
  hideLabel?: boolean;
  items: readonly Item[];
  chosen: Item | undefined;
  nameOf: (item: Item) => string;
  onChoose: (item: Item) => void;
}) {
  const { items } = props;
  if (items.length < 2) return null;
  return (
    <label class="select">
      {!props.hideLabel && <span class="muted">{props.label}</span>}
      <select
        aria-label={props.label}
        value={Math.max(0, items.indexOf(props.chosen as Item))}
        onChange={(event) => props.onChoose(items[event.currentTarget.selectedIndex] as Item)}
      >
        {items.map((item, index) => (
          <option value={index}>{props.nameOf(item)}</option>
        ))}
      </select>
    </label>
  );
}

export function Checkbox(props: {
  label: string;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <label class="choice">
      <input
        type="checkbox"
        checked={props.checked}
        disabled={props.disabled}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

/** Modal for as long as it is rendered. */
export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing, unlike removal, gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <h2>{props.title}</h2>
      {props.children}
      <button class="quiet close" aria-label="Close" onClick={props.onClose}>
        ✕
      </button>
    </dialog>
  );
}
