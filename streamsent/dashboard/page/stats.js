// What counts say. A row of counts is [negative, neutral, positive, unscored, reposts].

const ENOUGH_POSTS = 30;
const LABELS = ["negative", "neutral", "positive", "unscored"];

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const added = (rows) => [0, 1, 2].map((column) => sum(rows.map((row) => row[column])));
const originals = (row) => sum(row.slice(0, 4));

/**
 * Net sentiment with its 95% interval. The interval adds two imagined posts (half a negative, half
 * a positive and a neutral), as Agresti and Min do for paired proportions, so that a small or
 * unanimous sample does not look certain.
 */
function sentiment([negative, neutral, positive]) {
  const scored = negative + neutral + positive;
  const size = scored + 2;
  const centre = (positive - negative) / size;
  const variance = ((positive + negative + 1) / size - centre ** 2) / size;
  const margin = 1.96 * Math.sqrt(variance);
  return {
    scored,
    thin: scored < ENOUGH_POSTS,
    net: scored ? (positive - negative) / scored : null,
    low: Math.max(-1, centre - margin),
    high: Math.min(1, centre + margin),
    variance,
  };
}

/** The last quarter of a span against the rest: "steady" unless chance is an unlikely cause. */
function trend(parts) {
  const turn = Math.floor(0.75 * parts.length);
  const [before, after] = [parts.slice(0, turn), parts.slice(turn)].map(added).map(sentiment);
  if (before.thin || after.thin) return null;
  const change = after.net - before.net;
  const clear = Math.abs(change) > Math.max(0.02, 2.58 * Math.sqrt(before.variance + after.variance));
  if (!clear) return { tone: "plain", text: "→ steady" };
  return change > 0
    ? { tone: "positive", text: `↗ ${signed(change)}` }
    : { tone: "negative", text: `↘ ${signed(change)}` };
}

/** Coloured only when the whole interval is on one side of zero. */
function toneOf({ thin, low, high }) {
  if (thin) return "thin";
  return low > 0 ? "positive" : high < 0 ? "negative" : "plain";
}
