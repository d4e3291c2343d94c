/** To two decimals, without trailing zeros. */
export function brief(value: number): string {
  return String(Number(value.toFixed(2)));
}

/** Rounded up, so that something that is still there never reads 0. */
export function timeLeft(seconds: number): string {
  return seconds < 10 ? `${(Math.ceil(seconds * 10) / 10).toFixed(1)}s` : `${Math.ceil(seconds)}s`;
}
