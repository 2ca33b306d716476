import type { RefObject } from "preact";
import { useLayoutEffect, useReducer, useState } from "preact/hooks";
import type { Observable } from "../session/observable";

/** Renders again whenever the observable changes. */
export function useObserved<State extends object>(observable: Observable<State>): State {
  const [, refresh] = useReducer((count: number) => count + 1, 0);
  useLayoutEffect(() => observable.subscribe(() => refresh(undefined)), [observable]);
  return observable.state;
}

export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return Math.floor(width);
}
