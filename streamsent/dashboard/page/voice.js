// Share of voice: the loudest topics and the chosen one, each bar split by label.

const MOST_VOICES = 8;

function showVoice({ tiles, topic }) {
  const heard = tiles.filter((tile) => tile.name !== ALL && originals(tile.total)).sort(byPosts);
  if (!heard.length) return fill(byId("voice"), el("p.absent", "No topic was mentioned."));
  const mentions = sum(heard.map((tile) => originals(tile.total)));
  const listed = heard.filter((tile, place) => place < MOST_VOICES || tile.name === topic);
  const others = mentions - sum(listed.map((tile) => originals(tile.total)));

  const part = (count, column) =>
    withAttributes(el(`i.${LABELS[column]}`), {
      style: `width: ${((100 * count) / originals(heard[0].total)).toFixed(1)}%`,
      title: `${whole(count)} ${LABELS[column]}`,
    });
  const row = ({ name, total }) =>
    choice(
      "button.voice", name, name === topic,
      el("bdi.name", name),
      el("span.bar", total.slice(0, 4).map((count, column) => count > 0 && part(count, column))),
      el("span.share", percent(originals(total) / mentions)),
    );
  fill(
    byId("voice"),
    listed.map(row),
    others > 0 && el(
      "div.voice",
      el("span.name", plural(heard.length - listed.length, "other")),
      el("span"),
      el("span.share", percent(others / mentions)),
    ),
  );
}
