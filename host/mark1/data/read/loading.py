"""From what the user names to a data set to train on, or to inputs for a trained model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..dataset import Dataset
from ..encode.image import ImageEncoder
from ..encode.kinds import Encoder
from ..encode.signal import SignalEncoder
from ..encode.sound import SoundEncoder
from ..errors import DataError
from ..inputs import Array, Images, Inputs, Signals, Sounds, Table, is_text, is_whole
from ..labels import check_classes, label_vector, labelled, spelling_notes
from ..schema import Schema
from .arrays import IN_MEMORY, as_inputs, read_array
from .formats import Announce, read_parts
from .raw import RawPart, RawTable, ReadPart, TableChoices
from .reframing import reframed
from .tables import read_table, read_table_like


def load(
    source: str | Path,
    *,
    label: str | int | None = None,
    window: int | None = None,
    hop: int | None = None,
    ignore: Sequence[str | int] = (),
    use: Sequence[str | int] = (),
    group: str | int | None = None,
    series: bool = False,
    announce: Announce = lambda _: None,
) -> Dataset:
    """Labelled data to train on. A column is given by its name, or its number from 1.

    Parameters
    ----------
    source : str or Path
        "digits", "mnist", "fashion-mnist", or a file or folder.
    label : column, optional
        A table's column of labels, by default the last; or an .npz file's array of them.
    window, hop : int, optional
        Cut a log into signals of `window` rows, one every `hop` rows.
    ignore, use : sequence of columns, optional
        Columns to leave out, and columns to keep although they look like row numbers or clocks.
    group : column, optional
        Rows with the same value in it, such as one person's, stay on one side of a split.
    series : bool, default=False
        Read each row of a table as one signal.
    announce : callable, optional
        Given a message for each download. What was left out is in the result's `notes`.
    """
    label, group = (None if column is None else str(column) for column in (label, group))
    ignored, used = ([c] if isinstance(c, str) else list(map(str, c)) for c in (ignore, use))
    choices = TableChoices(label, window, hop, ignored, used, group, series)
    first, *rest = read_parts(source, announce, label=label)
    if isinstance(first.samples, RawTable):
        if label and first.labels is not None and not str(source).lower().endswith(".npz"):
            raise DataError(f"{source} has no column of labels to choose: leave --label out")
        train = _with_notes(first, read_table(first.samples, _labels_of(source, first), choices))
        _refuse_hidden_label(first, train, choices)
    else:
        label = None if str(source).lower().endswith(".npz") else label
        options = vars(
            replace(choices, label=label, series=series and not isinstance(first.samples, Signals))
        )
        if given := [name for name, value in options.items() if value]:
            raise DataError(f"--{given[0]} is for tables, and {source} is not one: leave it out")
        train = ReadPart(first.samples, first.labels, first.notes)
    tests = [_like(part, train.inputs.schema, labelled=True) for part in rest]
    dataset = _dataset(source, [train, *tests])
    try:
        check_classes(dataset, named=choices.label is not None)
    except DataError as error:
        # What was left out may be the cause.
        for note in dataset.notes:
            error.add_note(note)
        raise
    return replace(dataset, notes=dataset.notes + spelling_notes(dataset.classes))


def load_like(
    source: str | Path,
    encoder: Encoder,
    classes: Sequence[str],
    *,
    label: str | None = None,
    announce: Announce = lambda _: None,
) -> Dataset:
    """Labelled data to score a model on, read as its training data was. Of two parts, the test."""
    raw = read_parts(source, announce, label=label, kind=_kind(encoder), schema=encoder.schema)[-1]
    return _dataset(source, [_for_encoder(raw, encoder, labelled=True, label=label)], classes)


def load_more(
    source: str | Path,
    encoder: Encoder,
    classes: Sequence[str],
    *,
    label: str | None = None,
    announce: Announce = lambda _: None,
) -> Dataset:
    """More data for a model to learn, read as its training data was. New classes come last."""
    raws = read_parts(source, announce, label=label, kind=_kind(encoder), schema=encoder.schema)
    parts = [_for_encoder(raw, encoder, labelled=True, label=label) for raw in raws]
    dataset = _dataset(source, parts, classes, grow=True)
    return replace(dataset, notes=dataset.notes + spelling_notes(dataset.classes))


def load_inputs(
    source: str | Path, encoder: Encoder, *, announce: Announce = lambda _: None
) -> Inputs:
    """Inputs to predict, which need no labels. Of data in two parts, the test part."""
    parts = read_parts(source, announce, labelled=False, kind=_kind(encoder), schema=encoder.schema)
    part = _for_encoder(parts[-1], encoder, labelled=False)
    for note in part.notes:
        announce(note)
    return part.inputs


def inputs_like(data: Any, encoder: Encoder) -> ReadPart:
    """An array or a data frame, read as the encoder's training data was."""
    return _for_encoder(read_array(data, _kind(encoder)), encoder, labelled=False)


def _kind(encoder: Encoder) -> type[Inputs] | None:
    if isinstance(encoder, SignalEncoder) and not (encoder.schema and encoder.schema.series):
        return Signals
    if isinstance(encoder, SoundEncoder):
        return Sounds
    return Images if isinstance(encoder, ImageEncoder) else None


def _for_encoder(
    raw: RawPart, encoder: Encoder, *, labelled: bool, label: str | None = None
) -> ReadPart:
    part = _like(raw, encoder.schema, labelled=labelled, label=label)
    if isinstance(encoder, ImageEncoder) and isinstance(part.inputs, Images):
        images, notes = reframed(part.inputs, encoder)
        return part._replace(inputs=images, notes=part.notes + notes)
    if isinstance(encoder, SoundEncoder) and isinstance(part.inputs, Sounds):
        return part._replace(notes=part.notes + encoder.notes_on(part.inputs))
    if isinstance(encoder, SignalEncoder) and isinstance(part.inputs, Signals):
        signals, channels = part.inputs, len(encoder.exponents)
        if not labelled and signals.values.shape[:2] == (channels, 1):
            # An array of (channels, time) is one signal.
            signals = replace(signals, values=signals.values.swapaxes(0, 1))
        return part._replace(inputs=signals, notes=part.notes + encoder.notes_on(signals))
    return part


def _like(
    raw: RawPart, schema: Schema | None, *, labelled: bool, label: str | None = None
) -> ReadPart:
    table = raw.samples
    if not isinstance(table, RawTable):
        return ReadPart(table, raw.labels, raw.notes)
    if schema is not None:
        return _with_notes(
            raw, read_table_like(table, raw.labels, schema, labelled=labelled, label=label)
        )
    if table.source != IN_MEMORY:
        raise DataError(
            f"{table.source} is a table, and the model was trained on images, sounds or arrays: "
            "give data like that which it was trained on"
        )
    return ReadPart(as_inputs(table), raw.labels, raw.notes)


def _with_notes(raw: RawPart, part: ReadPart) -> ReadPart:
    return part._replace(notes=raw.notes + part.notes)


def _labels_of(source: object, part: RawPart) -> Array | None:
    """An array's labels, as a vector that fits it. A table file has them in a column."""
    table = part.samples
    assert isinstance(table, RawTable)
    if table.source != IN_MEMORY:
        return part.labels
    return label_vector(_required(source, part.labels), len(table.columns[0].raw))


def _required(source: object, labels: Array | None) -> Array:
    if labels is None:
        remedy = "add an array y to an .npz file, or put the file of labels beside an IDX file"
        if str(source).lower().endswith(".ts"):
            remedy = "end each line with its class, and put @classLabel true above @data"
        raise DataError(f"{source} has samples but no labels: {remedy}")
    return labels


def _refuse_hidden_label(raw: RawPart, train: ReadPart, choices: TableChoices) -> None:
    """Files that are classes by their names may have a column of labels all the same."""
    table = train.inputs
    by_name = (
        isinstance(raw.samples, RawTable) and raw.samples.files is not None and not choices.label
    )
    if by_name and isinstance(table, Table):
        name, last = table.schema.names[table.schema.inputs[-1]], table.used[-1]
        codes = not is_text(last) and is_whole(last) and len(set(last)) <= min(10, len(last) / 4)
        if (codes or is_text(last)) and not {name, str(len(table.columns))} & {*choices.use}:
            raise DataError(
                f"each file would be a class, but their last column, {name!r}, may be the label: "
                f"give it to --label if it is, and otherwise to --use or --ignore"
            )


def _dataset(
    source: object,
    parts: list[ReadPart],
    classes: Sequence[str] | None = None,
    *,
    grow: bool = False,
) -> Dataset:
    datasets, notes = list[Dataset](), list[str]()
    for inputs, labels, own, groups in parts:
        dataset = replace(labelled(inputs, _required(source, labels)), groups=groups)
        notes += (*own, *dataset.notes)
        datasets.append(
            dataset.with_classes(classes or dataset.classes, grow=grow and not datasets)
        )
        classes = datasets[0].classes
    test = datasets[1] if datasets[1:] else None
    return replace(datasets[0], test=test, notes=tuple(dict.fromkeys(notes)))
