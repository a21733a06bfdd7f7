// Numbers, times and names as people read them.

const ALL = "_all";
const IS_REPORT = byId("report") !== null;
// A report reads the same wherever it is opened, and agrees with the records.
const ZONE = IS_REPORT ? "UTC" : Intl.DateTimeFormat().resolvedOptions().timeZone;
const KINDS = {
  negative: { glyph: "▼", title: "Negative shift" },
  positive: { glyph: "▲", title: "Positive shift" },
  volume: { glyph: "◆", title: "Volume surge" },
  viral: { glyph: "●", title: "Viral reposts" },
};

const nameOf = (topic) => (topic === ALL ? "All posts" : topic);
const whole = new Intl.NumberFormat("en").format;
const rate = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const secondsOf = (time) => Date.parse(time) / 1000;

function signed(value) {
  const digits = Math.abs(value).toFixed(2);
  return digits === "0.00" ? digits : (value < 0 ? "−" : "+") + digits;
}

const netOf = ({ net }) => (net === null ? "–" : signed(net));
const intervalOf = ({ low, high }) => `${signed(low)} to ${signed(high)}`;

function duration(seconds) {
  const units = [[86400, "d", 2], [3600, "h", 1], [60, "min", 1], [1, "s", 0]];
  const [size, unit] = units.find(([size, , least]) => seconds >= size * least);
  return `${Math.round((10 * seconds) / size) / 10} ${unit}`;
}

const timeFormat = new Intl.DateTimeFormat("en-GB", {
  timeZone: ZONE,
  year: IS_REPORT ? "numeric" : undefined,
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
});
const moment = (seconds) => timeFormat.format(seconds * 1000).replaceAll(" ", "\u00a0");
const period = (from, to) => timeFormat.formatRange(from * 1000, Math.max(from, to) * 1000);

const badge = (kind) => el(`span.badge.${kind}`, `${KINDS[kind].glyph} ${KINDS[kind].title}`);
