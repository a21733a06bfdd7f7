// The chosen topic in figures and in its own words.

function showStory({ tiles, topic, grid, story }) {
  showSummary(tiles.find((tile) => tile.name === topic), grid);
  showEvidence(story.evidence);
  const shown = story.episodes.filter(({ ended }) => !ended || secondsOf(ended) > grid.start);
  fill(byId("alerts"), shown.filter(({ ended }) => !ended).map(alertOf));
  fill(
    byId("episodes"),
    el("h3", "Shifts"),
    shown.length ? shown.map(episodeOf) : el("p.absent", "None in this span."),
  );
}

function showSummary({ name, total, spark }, grid) {
  const now = sentiment(total);
  const figure = (label, value, note, tone = "plain") =>
    el("div.figure", el("span", label), el(`strong.${tone}`, value), el("span", note));
  const net = (label, of) =>
    figure(label, netOf(of), of.thin ? "too few posts" : intervalOf(of), toneOf(of));
  const share = (label, count) =>
    figure(label, now.scored ? percent(count / now.scored) : "–", plural(count, "post"));
  fill(
    byId("summary"),
    el("div.title", el("h2", el("bdi", nameOf(name))), el("span", period(grid.start, grid.until))),
    net("Net sentiment", now),
    net("Lately", lately(spark).after),
    share("Negative", total[0]),
    share("Positive", total[2]),
    figure("Posts", whole(originals(total)), `and ${plural(total[4], "repost")}`),
  );
}

function showEvidence(evidence) {
  const heading = el("h3", "What people are saying");
  if (!evidence) return fill(byId("evidence"), heading, el("p.absent", "No example posts."));
  heading.append(el("span", period(secondsOf(evidence.since), secondsOf(evidence.as_of))));
  const side = (tone, title, { terms, examples }) =>
    el(
      "div",
      el(`h4.${tone}`, `${KINDS[tone].glyph} ${title}`),
      chips(terms.slice(0, 5)),
      examples.length ? examples.map(quote) : el("p.absent", "Nothing lately."),
    );
  fill(
    byId("evidence"),
    heading,
    el(
      "div.rising",
      el("h4", "Rising terms"),
      chips(evidence.terms) || el("p.absent", "None stands out."),
    ),
    el(
      "div.sides",
      side("negative", "Blamed", evidence.blamed),
      side("positive", "Praised", evidence.praised),
    ),
  );
}

const chips = (terms) => terms.length > 0 && el("ul.chips", terms.map((t) => el("li", el("bdi", t))));

function quote({ text, score }) {
  const tone = score < -0.2 ? "negative" : score > 0.2 ? "positive" : "neutral";
  return el(`blockquote.${tone}`, el("bdi", text), score !== null && el("small", signed(score)));
}

function change({ kind, baseline, value }) {
  if (kind === "negative" || kind === "positive") {
    return `The ${kind} share rose from ${percent(baseline)} to ${percent(value)}`;
  }
  const subject = kind === "viral" ? "Reposts" : "Posts";
  return `${subject} rose from ${rate(baseline)} to ${rate(value)} a minute`;
}

function alertOf(episode) {
  return el(
    `div.alert.${episode.kind}`,
    badge(episode.kind),
    el("span", `${change(episode)}, since ${moment(secondsOf(episode.since))}`),
    chips(episode.terms.slice(0, 4)),
  );
}

function episodeOf(episode) {
  const { kind, since, raised, ended, posts, terms, examples } = episode;
  const at = (time) => moment(secondsOf(time));
  const ending = ended ? `ended ${at(ended)}` : IS_REPORT ? "still on at the end" : "still on";
  return el(
    "article",
    el(
      "div",
      badge(kind),
      el("p", change(episode)),
      el("p.note", `Began ${at(since)}; raised ${at(raised)} on ${plural(posts, "post")}; ${ending}.`),
      chips(terms),
    ),
    el("div", examples.slice(0, 3).map(quote)),
  );
}
