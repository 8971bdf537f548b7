"""Sphinx's settings. `./dev docs` runs Doxygen and then Sphinx."""

import navpack

project = "navpack"
release = navpack.__version__
html_theme = "furo"
html_title = f"navpack {release}"
html_show_copyright = False
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "breathe"]
exclude_patterns = ["README.md"]  # the table of contents for readers on GitHub

myst_heading_anchors = 3

default_role = "code"
autodoc_default_options = {"members": True}
autodoc_inherit_docstrings = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True

breathe_projects = {"navpack": "../build/docs/xml"}
breathe_default_project = "navpack"
breathe_domain_by_extension = {"h": "c"}
breathe_show_include = False
