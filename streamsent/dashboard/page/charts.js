// Sentiment above volume, on one time axis. Plotly reads its labels as markup, so it is given
// numbers and this file's own words only: never a topic's name, a term or a post.

let drawn = "";

function showChart({ grid, bars, story }) {
  if (!window.Plotly) return;
  const styles = getComputedStyle(document.body);
  const colour = (name) => styles.getPropertyValue(`--${name}`).trim();
  const middles = bars.map((_, bar) => wallTime(grid.start + (bar + 0.5) * grid.width));
  const pooled = pooling(bars);
  const rolling = bars.map((_, bar) => added(bars.slice(Math.max(0, bar + 1 - pooled), bar + 1)));
  const net = pooled > 1 ? `Net sentiment, rolling ${duration(pooled * grid.width)}` : "Net sentiment";
  const figure = {
    data: [
      ...sentimentTraces(middles, rolling, net, colour),
      ...volumeTraces(middles, bars, grid, colour),
    ],
    layout: {
      ...axes(grid, net, colour, styles.fontFamily),
      ...shiftMarks(story.episodes, grid, colour),
    },
    config: { displayModeBar: false, responsive: true },
  };
  // Drawing again would close the tooltip that is being read.
  const now = JSON.stringify(figure);
  if (now !== drawn) Plotly.react(byId("chart"), figure);
  drawn = now;
}

/** Plotly knows no time zones: it shows a time as it is written. */
function wallTime(seconds) {
  const offset = IS_REPORT ? 0 : 60 * new Date(seconds * 1000).getTimezoneOffset();
  return new Date((seconds - offset) * 1000).toISOString().slice(0, -1);
}

function sentimentTraces(x, bars, name, colour) {
  const points = bars.map(sentiment);
  const where = (wanted, part) => points.map((point) => (wanted(point) ? point[part] : null));
  const solid = (point) => !point.thin;
  const text = points.map((point) => `${netOf(point)} (${intervalOf(point)})`);
  const hover = { x, text, hovertemplate: `${name}: %{text}<extra></extra>` };
  const alone = (_, bar) => points[bar - 1]?.thin !== false && points[bar + 1]?.thin !== false;
  return [
    {
      ...bands(x, points),
      mode: "none",
      fill: "toself",
      fillcolor: colour("band"),
      hoverinfo: "skip",
    },
    {
      ...hover,
      y: where(solid, "net"),
      mode: "lines+markers",
      line: { color: colour("ink"), width: 2 },
      marker: { size: points.map(alone).map((is) => 5 * is), opacity: 1, line: { width: 0 } },
    },
    {
      ...hover,
      y: where((point) => point.thin, "net"),
      mode: "markers",
      marker: { symbol: "circle-open", size: 5, color: colour("muted") },
      cliponaxis: false,
    },
  ];
}

/** An outline round each run of bars that have enough posts, with a gap between the runs. */
function bands(x, points) {
  const runs = [[]];
  points.forEach((point, bar) => (point.thin ? runs.push([]) : runs.at(-1).push(bar)));
  const outline = (out, back) =>
    runs.flatMap((run) => (run.length ? [...run.map(out), ...run.map(back).reverse(), null] : []));
  return {
    x: outline((bar) => x[bar], (bar) => x[bar]),
    y: outline((bar) => points[bar].high, (bar) => points[bar].low),
  };
}

function volumeTraces(x, bars, grid, colour) {
  const trace = (name, column) => ({
    x,
    y: bars.map((bar) => bar[column]),
    yaxis: "y2",
    hovertemplate: `%{y:,} ${name}<extra></extra>`,
    visible: bars.some((bar) => bar[column]),
  });
  const unfinished = grid.until < grid.start + grid.bars * grid.width || !IS_REPORT;
  const opacity = bars.map((_, bar) => (unfinished && bar === grid.bars - 1 ? 0.55 : 1));
  const stack = LABELS.map((label, column) => ({
    ...trace(label, column),
    type: "bar",
    width: 800 * grid.width,
    marker: { color: colour(label), opacity, line: { width: 0 } },
  }));
  const line = { color: colour("ink"), width: 1.25, dash: "2px,2px" };
  return [...stack, { ...trace("reposts", 4), mode: "lines", line }];
}

function axes(grid, net, colour, family) {
  const axis = {
    fixedrange: true,
    ticklabelstandoff: 5,
    gridcolor: colour("line"),
    zerolinecolor: colour("muted"),
  };
  const title = (text) => ({ text, standoff: 8, font: { size: 11 } });
  return {
    margin: { l: 56, r: 6, t: 22, b: 44 },
    font: { family, size: 11, color: colour("muted") },
    paper_bgcolor: colour("card"),
    plot_bgcolor: colour("card"),
    showlegend: false,
    barmode: "stack",
    dragmode: false,
    hovermode: "x unified",
    hoversubplots: "axis",
    hoverlabel: { bordercolor: colour("line"), font: { color: colour("ink") } },
    grid: { rows: 2, columns: 1 },
    xaxis: {
      ...axis,
      type: "date",
      anchor: "y2",
      showgrid: false,
      range: [grid.start, grid.start + grid.bars * grid.width].map(wallTime),
      hoverformat: `${duration(grid.width)} around %e %b, %H:%M${grid.width < 120 ? ":%S" : ""}`,
      spikecolor: colour("muted"),
      spikethickness: -2,
    },
    yaxis: {
      ...axis,
      domain: [0.42, 1],
      title: title(net),
      tickformat: "+.1f",
      labelalias: { "+0.0": "0" },
      nticks: 6,
      autorangeoptions: { include: [-0.25, 0.25], clipmin: -1, clipmax: 1 },
    },
    yaxis2: {
      ...axis,
      domain: [0, 0.35],
      title: title(`Posts / ${duration(grid.width)}`),
      rangemode: "tozero",
      nticks: 4,
      zeroline: false,
      autorangeoptions: { include: 4 },
    },
  };
}

function shiftMarks(episodes, grid, colour) {
  const end = grid.start + grid.bars * grid.width;
  const marks = episodes
    .map(({ kind, since, ended }) => ({
      kind,
      from: Math.max(secondsOf(since), grid.start),
      to: ended ? secondsOf(ended) : end,
    }))
    .filter(({ from, to }) => to > grid.start && from < end);
  const isShare = (kind) => kind === "negative" || kind === "positive";
  // Shifts in sentiment are marked on the upper chart, and shifts in volume on the lower.
  const yref = (kind) => (isShare(kind) ? "y domain" : "y2 domain");
  const shapes = marks.flatMap(({ kind, from, to }) => {
    const place = { yref: yref(kind), y0: 0, y1: 1, x0: wallTime(from), layer: "below" };
    const tint = { fillcolor: colour(kind), opacity: 0.11, line: { width: 0 } };
    return [
      { ...place, ...tint, type: "rect", x1: wallTime(to) },
      { ...place, type: "line", x1: place.x0, line: { color: colour(kind), width: 1.5 } },
    ];
  });
  const titleRoom = (130 * (end - grid.start)) / byId("chart").clientWidth;
  const annotations = marks.map((mark) => {
    const { kind, from } = mark;
    const beside = marks.filter((other) => other !== mark && yref(other.kind) === yref(kind));
    const crowded = beside.some((other) => Math.abs(other.from - from) < 2 * titleRoom);
    const { glyph, title } = KINDS[kind];
    return {
      x: wallTime(from),
      y: 1,
      yref: yref(kind),
      xanchor: crowded ? "center" : end - from < titleRoom ? "right" : "left",
      yanchor: "bottom",
      showarrow: false,
      text: crowded ? glyph : `${glyph} ${title}`,
      font: { color: colour(`${kind}-text`), weight: 600 },
    };
  });
  return { shapes, annotations };
}
