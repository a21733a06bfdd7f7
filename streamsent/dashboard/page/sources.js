// Where a view comes from: the server, or the data within a report.

const PATIENCE_MS = 10000;

async function liveView(wanted) {
  const reply = await fetch(`view?${wanted}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!reply.ok) throw new Error(`status ${reply.status}`);
  return reply.json();
}

const REPORT = IS_REPORT && JSON.parse(byId("report").textContent);

async function reportView(wanted) {
  const { views, stories, headline } = REPORT;
  if (!views.length) return {};
  const view = views.find(({ span }) => `${span}` === wanted.get("span")) ?? views.at(-1);
  const names = view.tiles.map((tile) => tile.name);
  const topic = names.includes(wanted.get("topic")) ? wanted.get("topic") : headline;
  const place = names.indexOf(topic);
  const spans = views.map(({ span }) => span);
  return { ...view, spans, topic, bars: view.bars[place], story: stories[place] };
}
