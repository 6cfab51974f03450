// The browser restores a position only if the page is already that long, and a page here is short until it has loaded.
import { useEffect } from 'preact/hooks';

/** The person has taken over, and must not be pulled back. */
const TAKING_OVER = ['wheel', 'pointerdown', 'keydown'];

/** Back and Forward return to where each address was scrolled to. */
export function useScrollMemory(): void {
  useEffect(() => {
    const positions = new Map<string, number>();
    let wanted: number | undefined;
    const remember = (): unknown => wanted === undefined && positions.set(location.href, scrollY);
    function restore(): void {
      if (wanted === undefined) return;
      scrollTo(0, wanted);
      if (scrollY >= wanted - 1) wanted = undefined;
    }
    const growth = new ResizeObserver(restore);
    const end = new AbortController();
    const on = (event: string, act: () => unknown): void =>
      addEventListener(event, act, { signal: end.signal, passive: true, capture: event === 'click' });

    growth.observe(document.body);
    on('scroll', remember);
    // A link may be followed before the browser has told of the scrolling that led to it.
    on('click', remember);
    on('popstate', () => {
      wanted = location.hash ? undefined : (positions.get(location.href) ?? 0);
      requestAnimationFrame(restore);
    });
    for (const event of TAKING_OVER) on(event, () => (wanted = undefined));
    return () => {
      end.abort();
      growth.disconnect();
    };
  }, []);
}
