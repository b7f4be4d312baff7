"""Install, identify, launch and stop model servers."""
