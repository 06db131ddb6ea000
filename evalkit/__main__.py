from evalkit.cli import launch

launch()
