"""A saved model's labels for new data."""

from mark1 import data
from mark1.backends.choice import BackEnd
from mark1.backends.learner import classify
from mark1.data.encode.blocks import encode_all
from mark1.data.inputs import paths_of, unheard
from mark1.models.findings import answered_classes
from mark1.models.model_file import Model, check_classifies
from mark1.output.meter import Meter
from mark1.spec import Mark1Error


def predict(
    model: Model, source: str, back_end: BackEnd, meter: Meter | None = None
) -> list[str | None]:
    """One label for each sample, in the data's order. None is "no answer".

    Parameters
    ----------
    model : Model
        As `load_model` gives it.
    source : str
        Any `DATA` of `mark1 predict`.
    back_end : BackEnd
        Where to run it. Its `announce` gets the notes on the data.
    meter : Meter, optional
        Told of the progress.
    """
    return predict_files(model, source, back_end, meter)[0]


def predict_files(
    model: Model, source: str, back_end: BackEnd, meter: Meter | None = None
) -> tuple[list[str | None], list[str] | None]:
    """`predict`'s labels, and the path of each sample, if they are image or audio files."""
    meter = meter or Meter()
    check_classifies(model, "predict")
    if not model.progress.samples:
        raise Mark1Error(
            "this model's run was cut off before it had learned anything: finish it with "
            "`mark1 train DATA --resume MODEL`"
        )
    back_end.accept(model.design)
    inputs = data.load_inputs(source, model.encoder, announce=back_end.announce)
    pictures = encode_all(model.encoder, model.design, inputs)
    meter.stage("predicting", 0, len(pictures))
    if link := back_end.standalone:
        from mark1.backends.standalone import standalone_classes

        classes = standalone_classes(link, model.design, model.weights, pictures, meter.advance)
    else:
        learner = back_end.open(model.design)
        learner.write_weights(model.weights)
        classes = classify(learner, pictures, meter.advance).classes
    answered, names = answered_classes(classes, len(model.labels)), (*model.labels, None)
    answered[unheard(inputs)] = len(model.labels)
    return [names[answer] for answer in answered.tolist()], paths_of(inputs)
