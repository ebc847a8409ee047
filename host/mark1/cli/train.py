"""`mark1 train`: read the data, prepare a run, learn with checkpoints, and save the model."""

import argparse
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING

from mark1.spec import Mark1Error

from . import options
from .terminal import Bar, print_json, progress_bar, say
from .train_options import add_arguments as add_arguments

if TYPE_CHECKING:
    from mark1.backends import Learner
    from mark1.learn.feed import Feed
    from mark1.learn.preparation import Prepared
    from mark1.models.checkpoints import Checkpoints
    from mark1.models.model_file import Model


def run(args: argparse.Namespace) -> None:
    from mark1.data import load_more
    from mark1.learn.adapting import adapting_recipe, prepare_adaptation
    from mark1.learn.preparation import Setup, prepare
    from mark1.learn.resuming import carried_on, resumed_recipe
    from mark1.learn.trace import HEADER
    from mark1.models.archive import is_model_file
    from mark1.models.checkpoints import Checkpoints
    from mark1.models.design_lookup import design_for_training
    from mark1.models.model_file import load_model
    from mark1.models.recipe import Recipe
    from mark1.output.files import check_writable

    from . import train_summary

    # What is wrong with the options or the paths is refused before the data is read.
    given, design = options.given(args, Recipe), design_for_training(args.design)
    base = load_model(args.base) if args.base else None
    checkpoints = Checkpoints(
        args.out, args.data, args.resume, keep=(args.base, base.kept.path if base else None)
    )
    if saved := checkpoints.resumed:
        recipe = resumed_recipe(saved, given, design, base)
    else:
        recipe = adapting_recipe(base, given, args.design) if base else Recipe(**given)
        if args.design and Path(args.design).is_file() and is_model_file(Path(args.design)):
            say("Starting from zero weights. To go on from that model's, give it to --from.")
    if args.trace is not None:
        if args.store:
            raise Mark1Error(
                "--trace needs each sample's answer, which a chip that feeds itself does not "
                "send: leave out --trace or --store"
            )
        used = args.data, args.test, args.design, args.resume, args.base, checkpoints.path
        check_writable(args.trace, inputs=used, opening=HEADER)

    with options.back_end(args) as back_end:
        back_end.refuse_standalone()
        if args.store:
            back_end.accept_store()
        if base:
            dataset = load_more(
                args.data, base.encoder, base.labels, label=recipe.label, announce=say
            )
            adaptation = prepare_adaptation(base, dataset, recipe, back_end, args.test)
            prepared = adaptation.prepared
        else:
            dataset, adaptation = options.load_data(args.data, recipe), None
            start = Setup(saved.design, saved.encoder) if saved else design
            prepared = prepare(dataset, recipe, back_end, start, test=args.test or True)
        model = (adaptation or prepared).untrained_model(args.data, separate_test=bool(args.test))
        if saved:
            model = carried_on(saved, model)
            say(f"Resuming {args.resume} after {model.progress.samples:,} samples.")
        train_summary.introduce(dataset, prepared, back_end.on)

        learner = back_end.open(model.design, store=args.store)
        started = monotonic()
        with progress_bar() as bar, checkpoints.advising_to_resume():
            model = _learn(args, learner, prepared, model, checkpoints, bar)
            checkpoints.finish(model)
        changes = adaptation.changes(learner, model) if adaptation else {}
        link_errors = learner.counters().link_errors

    outcome = train_summary.Outcome(
        model, checkpoints.path, monotonic() - started, link_errors, changes
    )
    if args.json:
        print_json(outcome.as_json(back_end.on))
    else:
        print(outcome)


def _learn(
    args: argparse.Namespace,
    learner: "Learner",
    prepared: "Prepared",
    model: "Model",
    checkpoints: "Checkpoints",
    bar: Bar,
) -> "Model":
    from mark1.learn.finishing import finished
    from mark1.learn.loop import Closed, Learned, Run, Scored, Started
    from mark1.learn.trace import Trace

    from .train_summary import describe_epoch

    train, *others = _feeds(learner, prepared, args, bar)
    test, validation = (
        others.pop(0) if part else None for part in (prepared.test, prepared.validation)
    )
    with _stopping_gently() as stop:
        run = Run(
            learner, model.design.training, model.recipe, train, validation, test, model.progress
        )
        trace = args.trace and Trace(args.trace, model, prepared.train)
        checkpoints.save(model, monotonic())
        for event in run.events():
            match event:
                case Started():
                    bar.stage(*event)
                case Scored(samples):
                    bar.advance(samples)
                case Closed(epoch, totals):
                    say(describe_epoch(epoch, totals, validating=bool(validation)))
                case Learned(epoch, stretch):
                    bar.advance(stretch.samples)
                    if trace:
                        trace.add(epoch, stretch)
                    if (stopping := stop.is_set()) or checkpoints.is_due:
                        started = monotonic()
                        checkpoints.save(replace(model, progress=run.snapshot()), started)
                    if stopping:
                        raise KeyboardInterrupt
        return finished(replace(model, progress=run.finish()), learner, prepared, run.test_answers)


def _feeds(
    learner: "Learner", prepared: "Prepared", args: argparse.Namespace, bar: Bar
) -> list["Feed"]:
    """For the training part, the test part, and the validation part if there is one."""
    from mark1.learn.feed import HostFeed
    from mark1.learn.stored_feed import fastest_feeds, fill_store

    parts = [part for part in (prepared.train, prepared.test, prepared.validation) if part]
    if args.trace:
        return [HostFeed(learner, part) for part in parts]
    if not args.store:
        return fastest_feeds(learner, parts, say)
    bar.stage("storing", 0, sum(map(len, parts)))
    return fill_store(learner, parts, say, bar.advance)


@contextmanager
def _stopping_gently() -> Iterator[Event]:
    """The first Ctrl-C or `kill` only sets this flag. A second one stops at once."""
    stop = Event()

    def first(number: int, _: object) -> None:
        signal.signal(number, signal.default_int_handler)
        stop.set()
        # Not `say`, which the signal may have interrupted.
        os.write(2, b"\nStopping at a checkpoint. Press Ctrl-C again to stop at once.\n")

    handlers = {number: signal.signal(number, first) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
