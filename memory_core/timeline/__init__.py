"""Visual and episodic memory: events group into episodes, episodes into topics, and images have vectors."""
