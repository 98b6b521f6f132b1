"""The semantic types, with their formats and transformers."""

from q2_types.sample_data import SampleData
from qiime2.plugin import Plugin

from ..types import files, model, scores, states, structure


def register(plugin: Plugin) -> None:
    plugin.register_semantic_types(
        states.StateAssignment, scores.MicrostateScores, model.MicrostateModel, structure.MicrostateStructure
    )
    plugin.register_formats(
        files.MicrostateTableFormat, files.MicrostateRecordFormat, states.MicrostateAssignmentFormat
    )
    for semantic_type, directory_format, description in [
        (
            SampleData[states.StateAssignment],
            states.MicrostateAssignmentDirectoryFormat,
            "Each sample's community state. Other plugins take it as metadata.",
        ),
        (
            scores.MicrostateScores,
            scores.MicrostateScoresDirectoryFormat,
            "Partitions of the samples for each algorithm, metric and k, with their scores.",
        ),
        (
            model.MicrostateModel,
            model.MicrostateModelDirectoryFormat,
            "The profiles of a set of states, and how a table was prepared to find them.",
        ),
        (
            structure.MicrostateStructure,
            structure.MicrostateStructureDirectoryFormat,
            "The dimensions of a table, the quality of its embeddings, and the scores of their partitions.",
        ),
    ]:
        plugin.register_formats(directory_format)
        plugin.register_artifact_class(semantic_type, directory_format, description=description)
    for transformer in (*states.TRANSFORMERS, *scores.TRANSFORMERS, *model.TRANSFORMERS, *structure.TRANSFORMERS):
        plugin.register_transformer(transformer)
