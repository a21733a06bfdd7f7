// The list of topics.

const MOST_TILES = 100;
const SPARK_POSTS = 5;
const byPosts = (a, b) => originals(b.total) - originals(a.total);
const alarm = (tile) => 2 * tile.shifts.includes("negative") + (tile.shifts.length > 0);
const byName = new Intl.Collator("en", { numeric: true }).compare;
// By the cautious end of the interval, so that three angry posts do not top the list.
const ORDERS = {
  shifts: (a, b) => alarm(b) - alarm(a) || byPosts(a, b),
  posts: byPosts,
  negative: (a, b) => sentiment(a.total).high - sentiment(b.total).high,
  positive: (a, b) => sentiment(b.total).low - sentiment(a.total).low,
  name: () => 0,
};

function showTiles({ tiles, topic }) {
  const sought = byId("search").value.trim().toLowerCase();
  const order = ORDERS[byId("order").value];
  const found = tiles
    .filter((tile) => nameOf(tile.name).toLowerCase().includes(sought))
    .sort((a, b) => (b.name === ALL) - (a.name === ALL) || order(a, b) || byName(a.name, b.name));
  const listed = found.slice(0, MOST_TILES + 1);
  fill(byId("tiles"), listed.map((tile) => tileOf(tile, tile.name === topic)));
  const more = found.length - listed.length;
  fill(
    byId("unlisted"),
    more > 0 && `${plural(more, "more topic")}: search, or change the order.`,
    !found.length && "No topic has such a name.",
  );
}

function tileOf({ name, total, spark, shifts }, chosen) {
  const now = sentiment(total);
  const change = trend(spark);
  const sample = now.thin
    ? `too few posts: ${now.scored}`
    : `${intervalOf(now)} · ${plural(now.scored, "post")}`;
  return choice(
    "button.tile", name, chosen,
    el("bdi.name", nameOf(name)),
    el(`span.trend.${change?.tone ?? "plain"}`, change?.text),
    el(`span.net.${toneOf(now)}`, netOf(now)),
    sparkline(spark),
    el("span.sample", sample),
    shifts.length > 0 && el("span.badges", shifts.map(badge)),
  );
}

/** Always spans zero and at least 0.6 in all, so that noise does not look like a swing. */
function sparkline(parts) {
  const nets = parts.map(sentiment).map(({ scored, net }) => (scored < SPARK_POSTS ? null : net));
  const top = Math.max(0.3, ...nets);
  const bottom = Math.min(-0.3, ...nets);
  const y = (net) => (2 + (28 * (top - net)) / (top - bottom)).toFixed(1);
  const steps = nets.map((net, place) => {
    const x = (2 + (116 * place) / (nets.length - 1)).toFixed(1);
    return net === null ? "" : `${nets[place - 1] == null ? "M" : "L"}${x} ${y(net)}h0`;
  });
  return svg(
    "svg",
    { viewBox: "0 0 120 32", "aria-hidden": true },
    svg("path", { class: "zero", d: `M2 ${y(0)}H118` }),
    svg("path", { d: steps.join("") }),
  );
}
