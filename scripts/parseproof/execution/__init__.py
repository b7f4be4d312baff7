"""Run workflow steps, with their worker processes, plugins and progress events."""
