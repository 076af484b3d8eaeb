"""A text is one YAML mapping or list, and fits a schema if there is one."""

from reviewer.evaluators.diagnosis import Subject
from reviewer.evaluators.rules.json_text import SchemaCheck
from reviewer.evaluators.rules.patterns import Budget
from reviewer.model.jsonvalue import JsonObject


class YamlText(SchemaCheck):
    kind = "yaml"
    label = "YAML"

    def demand(self) -> str:
        return f"must be one YAML mapping or list{self.fitting()}"

    def run(self, subject: Subject, input: JsonObject, budget: Budget) -> None:
        from reviewer.evaluators.rules.yaml_parser import YamlDocument  # PyYAML loads slowly

        document = YamlDocument(subject)
        if self.schema:
            self.schema.check(document.subject, document.value, budget, document.locate)
