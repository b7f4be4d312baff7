"""The parser for rednote's dots.mocr model."""
