extends SceneTree
## Runs tests in a game. The runner is not the current scene, so a test may change scenes.


func _initialize() -> void:
	var runner: GDScript = load("res://tests/runner/runner.gd")
	var node: Node = runner.new()
	root.add_child(node)
