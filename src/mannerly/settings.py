"""Settings: flags first, then `MANNERLY_*` variables, then `.env`, then `mannerly.toml`."""

import logging
import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pydantic_settings
from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import AfterValidator, AliasChoices, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from mannerly.errors import SettingsError
from mannerly.links.lists import read_domain_list
from mannerly.moderator import Moderator
from mannerly.policy.policy import Policy, Threshold, own_presets, require_known
from mannerly.rewriting.llm import LLM

logger = logging.getLogger(__name__)

Folder = Annotated[Path, AfterValidator(Path.expanduser)]
"""No shell expands a `~` that stands in a file."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MANNERLY_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        env_file=".env",
        dotenv_filtering="only_existing",
    )

    preset: str = Policy.preset
    thresholds: dict[str, Threshold] = {}
    allow_words: list[str] = []
    deny_words: list[str] = []
    allow_domains: list[str] = []
    block_domains: list[str] = []
    allow_lists: list[str] = []
    block_lists: list[str] = []
    scam_pictures: list[str] = []
    model: Folder | None = None
    rewriter: Folder | None = None
    data_dir: Folder = user_data_path("mannerly")
    llm_url: str | None = None
    llm_model: str | None = None
    llm_key: SecretStr | None = None
    llm_timeout: PositiveFloat = 3.0
    database_url: SecretStr | None = None
    store_key: SecretStr | None = None
    retention_days: PositiveInt = 30
    public_url: str | None = None
    rate_limit: PositiveInt = 5_000
    discord_token: SecretStr | None = Field(None, validation_alias=AliasChoices("DISCORD_TOKEN", "discord_token"))
    discord_api_url: str | None = None
    discord_gateway_url: str | None = None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # pydantic-settings' own reader refuses the byte order mark that some editors write.
        file = Path("mannerly.toml")
        in_file = tomllib.loads(file.read_text("utf-8-sig")) if file.is_file() else {}
        return init_settings, env_settings, dotenv_settings, InitSettingsSource(settings_cls, in_file)

    def policy(self) -> Policy:
        def listed(sources: list[str]) -> list[str]:
            return [entry for source in sources for entry in read_domain_list(source, self.data_dir / "lists")]

        return Policy(
            self.preset.lower(),
            self.thresholds,
            self.allow_words,
            self.deny_words,
            self.allow_domains + listed(self.allow_lists),
            self.block_domains + listed(self.block_lists),
            self.scam_pictures,
            own_presets(self.model),
        )

    def moderator(self) -> Moderator:
        return Moderator(self.policy(), model=self.model, rewriter=self.rewriter, llm=self.llm())

    def llm(self) -> LLM | None:
        return make() if (make := self.llm_maker()) else None

    def llm_maker(self) -> partial[LLM] | None:
        """Unlike an `LLM`, it can be sent to another process."""
        if not self.llm_url:
            return None
        if not self.llm_model:
            raise SettingsError("MANNERLY_LLM_URL is set, so MANNERLY_LLM_MODEL must name the model to ask.")
        key = self.llm_key.get_secret_value() if self.llm_key else None
        return partial(LLM, self.llm_url, self.llm_model, key=key, timeout=self.llm_timeout)


def load_settings(**flags: Any) -> Settings:
    """Flags that are None were not given."""
    try:
        _warn_of_misspelt_variables()
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problems = "; ".join(map(_problem, error.errors()))
        raise SettingsError(f"A setting cannot be used. {problems}") from error
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise SettingsError(f"mannerly.toml or .env cannot be read: {error}") from error
    except pydantic_settings.SettingsError as error:
        raise SettingsError(f'{error}. Write a list as JSON, such as ["one", "two"].') from error


def _problem(fault: Mapping[str, Any]) -> str:
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        require_known("setting", name, Settings.model_fields)
    if fault["type"] == "dataclass_type":
        return f"{name} must be like {{ review = 0.8 }}. In a file, other settings go above [thresholds]."
    return f"{name}: {fault['msg'].removeprefix('Value error, ')}"


def _warn_of_misspelt_variables() -> None:
    """Not an error, and only for a near miss: Kubernetes sets such variables as `MANNERLY_PORT` by itself."""
    known = {name: f"MANNERLY_{name.upper()}" for name in Settings.model_fields} | {"discord_token": "DISCORD_TOKEN"}
    for variable in {*os.environ, *dotenv_values(".env")}:
        name = variable.lower().removeprefix("mannerly_").partition("__")[0]
        if variable.upper().startswith("MANNERLY_") and variable.upper().partition("__")[0] not in known.values():
            for meant in get_close_matches(name, known, n=1, cutoff=0.8):
                logger.warning("%s is not a setting, and is ignored. Did you mean %s?", variable, known[meant])
