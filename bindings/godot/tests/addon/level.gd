extends Node
## The game that the test of the debugger tab runs.


func _ready() -> void:
	$Goblin/StatBlock.hold("Slow", {magnitude = 0.5, source = $Hero})


func _process(_delta: float) -> void:
	$Goblin/StatBlock.fill("Health")
	$Goblin/StatBlock.damage(15, {type = "Fire"})
