"""`whyflag train`."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from whyflag.cli.options import CorpusOptions, takes_corpus_options
from whyflag.errors import InputError, WhyflagError

if TYPE_CHECKING:
    from whyflag.training.recipe import Debias

_KINDS = (
    "multitask (the default), encoder, cnn-gru, birnn, birnn-attention, bag-of-words "
    "or random-forest."
)
_SHORT_NAMES = {"bow": "bag-of-words", "forest": "random-forest", "bert": "encoder"}


def require_training() -> None:
    if not all(map(find_spec, ("torch", "transformers", "onnx", "onnxscript", "sklearn"))):
        raise WhyflagError('training needs its extra; in a clone, run pip install ".[train]"')


@takes_corpus_options
def train(
    corpus: Annotated[
        str,
        typer.Argument(help="A labelled file, a public corpus's name, or a recipe (.toml)."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    kind: Annotated[str | None, typer.Option("--kind", "--model", metavar="K", help=_KINDS)] = None,
    base: Annotated[
        str | None,
        typer.Option(help="Start from `default`, a model folder or a Hugging Face encoder."),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the posts.")] = None,
    learning_rate: Annotated[float | None, typer.Option(min=0, help="The encoder's.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Makes a run repeatable; 0 if not given.")
    ] = None,
    vectors: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Word vectors in GloVe's format."),
    ] = None,
    attention_weight: Annotated[
        float | None,
        typer.Option("--lambda", metavar="X", help="How strongly rationales guide attention."),
    ] = None,
    debias: Annotated[
        str | None,
        typer.Option(metavar="D", help="Train identity bias out: soc, occlusion or remove."),
    ] = None,
    alpha: Annotated[
        float | None, typer.Option(metavar="X", help="The strength of that penalty.")
    ] = None,
    terms: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Its terms: gab, stormfront, dixon, a file, or a,b,c."),
    ] = None,
    per_class: Annotated[
        bool, typer.Option("--per-class", help="Train one classifier for each harmful class.")
    ] = False,
    ensemble: Annotated[
        Literal["union", "vote"] | None,
        typer.Option(help="Join the trained model --base and --rules."),
    ] = None,
    rules: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="An ensemble's rule file. Can be repeated."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model that is in the folder.")
    ] = False,
    *,
    reading: CorpusOptions,
) -> None:
    """Train a model. Repeat an interrupted command to resume it."""
    require_training()
    from whyflag.corpora.public.catalogue import CORPORA
    from whyflag.training.recipe import Recipe
    from whyflag.training.train import train, train_ensemble

    path, kind = Path(corpus), kind and _SHORT_NAMES.get(kind, kind)
    if path.suffix == ".toml":
        recipe = Recipe.load(path)
        corpora = {name: list(CORPORA[name]()) for name in recipe.corpora}
    else:
        corpora = {path.name: reading.examples(corpus)}
        recipe = Recipe.for_model(kind or Recipe.model, posts=len(corpora[path.name]))
    schedule = _given(epochs=epochs, learning_rate=learning_rate, seed=seed)
    settings = _given(
        model=kind,
        vectors=vectors,
        attention_weight=attention_weight,
        debias=_debias(debias, terms, alpha),
        per_class=per_class or None,
    )
    recipe = replace(
        recipe, base=base or recipe.base, schedule=replace(recipe.schedule, **schedule), **settings
    )
    if ensemble or rules:
        if not (ensemble and rules) or settings or schedule:
            raise InputError(
                "an ensemble joins a model that is trained already to rules; "
                "give --ensemble, --rules and --base, and no other training option"
            )
        train_ensemble(corpora, recipe.base, rules, output, method=ensemble, overwrite=overwrite)
    else:
        forbidden = _measuring_texts() if recipe.skip_measuring_texts else []
        train(corpora, recipe, output, forbidden=forbidden, overwrite=overwrite)
    typer.echo(f"Wrote {output}; its README.md describes it.", err=True)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _debias(method: str | None, terms: str | None, alpha: float | None) -> "Debias | None":
    from whyflag.studies.audit.probes import known_identities
    from whyflag.studies.audit.term_lists import load_terms
    from whyflag.training.recipe import Debias

    if alpha is not None and method in (None, "remove"):
        raise InputError("--alpha is for --debias soc or occlusion")
    if method is None:
        if terms is not None:
            raise InputError("--terms needs a method; add --debias soc")
        return None
    listed = tuple(known_identities()) if terms is None else load_terms(terms)
    return Debias(method=method, terms=listed, **_given(strength=alpha))


def _measuring_texts() -> list[str]:
    from whyflag.corpora.public.catalogue import measuring_texts
    from whyflag.studies.audit.probes import probe_texts

    return [*measuring_texts(), *probe_texts()]
