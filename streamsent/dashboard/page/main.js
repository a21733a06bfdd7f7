// Asks for the view that the address names, shows it, and says how far it can be trusted.

const REFRESH_MS = 2000;
const LOADING_REFRESH_MS = 400;
let view = {};
let latestRequest = 0;
let timer;

const wanted = () => new URLSearchParams(location.hash.slice(1));

function choose(name, value) {
  const choices = wanted();
  choices.set(name, value);
  location.hash = choices;
}

async function refresh() {
  clearTimeout(timer);
  const request = ++latestRequest;
  const found = await (IS_REPORT ? reportView : liveView)(wanted()).catch(() => null);
  if (request !== latestRequest) return;
  const loading = found?.status?.loaded < 1 && !found.tiles;
  if (!IS_REPORT) timer = setTimeout(refresh, loading ? LOADING_REFRESH_MS : REFRESH_MS);
  view = found ?? view;
  show();
  showState(found !== null);
}

function show() {
  document.querySelector("main").hidden = !view.tiles;
  const label = (span) => (span ? duration(span) : "All");
  const button = (span) => choice("button", span, span === view.span, label(span));
  fill(byId("spans"), (view.spans ?? []).map(button));
  if (!view.tiles) return;
  document.title = `${nameOf(view.topic)} · streamsent`;
  for (const part of [showTiles, showStory, showVoice, showChart]) part(view);
}

function showState(connected) {
  const { stale, problem, loaded = 1, unreadable } = view.status ?? {};
  const loading = loaded < 1 && !problem;
  const [tone, state] =
    IS_REPORT ? ["still", `Report on ${REPORT.files.join(", ")}`]
    : !connected ? ["warning", "Reconnecting"]
    : stale ? ["warning", "Stale"]
    : !view.tiles ? ["still", "Waiting"]
    : problem ? ["warning", "Incomplete"]
    : ["live", "Live"];
  byId("state").className = tone;
  fill(byId("state"), state);

  const notice = (kind, text) => el(`p.${kind}`, text);
  const age = stale && duration(60 * Math.round(stale / 60));
  fill(
    byId("notices"),
    connected ? [
      problem && notice("warning", `Trying again: ${problem}.`),
      stale && notice("warning", `The newest data is ${age} old: the service is stopped or behind.`),
      unreadable > 0 && notice("warning", `${plural(unreadable, "record")} could not be read.`),
      loading && view.tiles && notice(
        "loading",
        `Reading history, newest first: ${Math.floor(100 * loaded)}%. Earlier counts may be incomplete.`,
      ),
    ] : notice("warning", "The dashboard's server does not answer, so nothing here is being updated."),
  );
  byId("empty").hidden = Boolean(view.tiles);
  fill(byId("empty"), IS_REPORT ? "There were no posts." : "Waiting for the first windows.");
}

onChoice(byId("spans"), (span) => choose("span", span));
onChoice(document.querySelector("main"), (topic) => choose("topic", topic));
for (const id of ["search", "order"]) byId(id).addEventListener("input", () => showTiles(view));
byId("plotly").addEventListener("load", show);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
addEventListener("hashchange", refresh);
fill(byId("zone"), `Times are in ${ZONE}.`);
refresh();
