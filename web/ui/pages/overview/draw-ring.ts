import { ArcElement, Chart, DoughnutController } from 'chart.js';

Chart.register(ArcElement, DoughnutController);

/** It keeps to the page's colours, light or dark, until the signal aborts. */
export function drawRing(
  canvas: HTMLCanvasElement,
  slices: readonly { count: number; colour: string; href: string }[],
  go: (href: string) => void,
  signal: AbortSignal,
): void {
  const colourOf = (name: string): string => getComputedStyle(canvas).getPropertyValue(name);
  const shown = slices.filter(({ count }) => count > 0);
  const chart = new Chart(canvas, {
    type: 'doughnut',
    data: {
      datasets: [
        {
          data: shown.map(({ count }) => count),
          backgroundColor: ({ dataIndex }) => colourOf(`--series-${shown[dataIndex]?.colour}`),
          borderColor: () => colourOf('--surface'),
          hoverBorderColor: () => colourOf('--surface'),
          borderWidth: shown.length > 1 ? 2 : 0,
        },
      ],
    },
    options: {
      responsive: false,
      animation: false,
      cutout: '76%',
      onHover: (_event, slicesUnder) => (canvas.style.cursor = slicesUnder.length > 0 ? 'pointer' : ''),
      onClick(_event, [clicked]) {
        const slice = clicked && shown[clicked.index];
        if (slice) go(slice.href);
      },
    },
  });
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => chart.update(), { signal });
  signal.addEventListener('abort', () => chart.destroy());
}
