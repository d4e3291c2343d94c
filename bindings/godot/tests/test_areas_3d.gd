extends "test_areas_2d.gd"


func _init() -> void:
	is_3d = true
