// What counts say. A row of counts is [negative, neutral, positive, unscored, reposts].

const ENOUGH_POSTS = 30;
const LEAST_CHANGE = 0.05;
const MOST_POOLED = 4;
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

/** The end of a span, which is its last part or up to three if posts are few, and the rest. */
function lately(parts) {
  const tail = (count) => sentiment(added(parts.slice(-count)));
  const count = [1, 2].find((count) => !tail(count).thin) ?? 3;
  return { before: sentiment(added(parts.slice(0, -count))), after: tail(count) };
}

/** "steady" unless chance is an unlikely cause of the change (under 1%). */
function trend(parts) {
  const { before, after } = lately(parts);
  if (before.thin || after.thin) return null;
  const change = after.net - before.net;
  const chance = 2.58 * Math.sqrt(before.variance + after.variance);
  if (Math.abs(change) < Math.max(chance, LEAST_CHANGE)) return { tone: "plain", text: "→ steady" };
  const [tone, arrow] = change > 0 ? ["positive", "↗"] : ["negative", "↘"];
  return { tone, text: `${arrow} ${signed(after.net)} lately` };
}

/** How many bars a point of the line pools, so that a typical one has posts enough to spare. */
function pooling(bars) {
  const sizes = bars.map((bar) => sentiment(bar).scored).filter(Boolean).sort((a, b) => a - b);
  const typical = sizes[Math.floor(sizes.length / 2)] ?? Infinity;
  const most = Math.min(MOST_POOLED, Math.floor(bars.length / 12));
  return Math.max(1, Math.min(most, Math.ceil((2 * ENOUGH_POSTS) / typical)));
}

/** Coloured only when the whole interval is on one side of zero, as it is shown. */
function toneOf({ thin, low, high }) {
  if (thin) return "thin";
  return low >= 0.005 ? "positive" : high <= -0.005 ? "negative" : "plain";
}
