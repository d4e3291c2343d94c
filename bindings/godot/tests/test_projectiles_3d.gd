extends "test_projectiles_2d.gd"


func _init() -> void:
	is_3d = true
