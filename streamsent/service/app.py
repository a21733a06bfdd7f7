"""One replica, put together."""

import asyncio
import gc
from functools import partial

from streamsent.labelling import Labeller
from streamsent.model import load_model
from streamsent.service import aggregating_stage, labelling_stage, layout
from streamsent.service.aggregating_stage import AggregatingStage
from streamsent.service.cluster import connect
from streamsent.service.group import Group
from streamsent.service.labelling_stage import LabellingStage
from streamsent.service.lifecycle import Job
from streamsent.service.logs import log
from streamsent.service.metrics import Metrics
from streamsent.service.permissions import check_permissions
from streamsent.service.probes import serving
from streamsent.service.warm_up import warm_up
from streamsent.settings import Settings


async def serve(settings: Settings, stop: asyncio.Event) -> None:
    """Labels and aggregates until `stop` is set, then drains."""
    kafka = settings.kafka
    labeller = Labeller(load_model(settings.model.path), settings)
    async with connect(kafka) as admin, asyncio.timeout(60):
        missing = await layout.missing_outputs(admin, settings)
        await layout.create(admin, kafka, missing)
        await check_permissions(admin, kafka)
    if missing:
        log.info("Kafka topics created", topics=[topic.name for topic in missing])
    warm_up(labeller, settings)
    # A batch allocates tens of thousands of objects and no cycles: collecting often is waste.
    gc.freeze()
    gc.set_threshold(50_000)

    metrics = Metrics(labeller.manifest)
    turns = asyncio.Semaphore(labelling_stage.TRANSACTIONS_AT_ONCE)
    label = partial(LabellingStage, settings, labeller, metrics, turns)
    aggregate = partial(AggregatingStage, settings, metrics)
    jobs = {
        kafka.input: Job("labeller", labelling_stage.OUTPUTS, label),
        kafka.name_of("partials"): Job("aggregator", aggregating_stage.OUTPUTS, aggregate),
    }
    group = Group(kafka, jobs, metrics)
    async with serving(settings.http, metrics, group) as port:
        model, topics = labeller.manifest.model, len(settings.topics)
        log.info("started", input=kafka.input, model=model, topics=topics, http_port=port)
        await group.run(stop)
    log.info("stopped")
