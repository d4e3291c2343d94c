extends "../multiplayer/client.gd"
## The second process of test_nodes_on_a_client.gd.


class Viewer:
	extends Node
	var hero: StatBlock
	var bar: StatBar = StatBar.new()
	var button: StatAbilityButton = StatAbilityButton.new()

	func press() -> Array:
		await get_parent().until(hero.is_owned)
		for control: Control in [bar, button, StatStatusRow.new()]:
			control.block = hero
			add_child(control)
		await get_parent().until(button.is_usable)
		button.pressed.emit()
		for _frame: int in 2:
			await get_tree().process_frame
		return [bar.value, button.sweep() > 0]

	func see_drained_mana() -> bool:
		return await get_parent().until(func() -> bool: return bar.value == 15)

	func walk_into_mud() -> float:
		var mud: StatArea2D = StatArea2D.new()
		mud.surface = &"Mud"
		add_child(mud)
		mud.body_entered.emit(hero)
		return hero.value("Speed")


func _initialize() -> void:
	super()
	var scene: Match = root.get_node("Match")
	var viewer: Viewer = Viewer.new()
	viewer.hero = scene.hero
	viewer.bar.vital = &"Mana"
	viewer.button.ability = &"Bolt"
	viewer.button.target = scene.goblin
	scene.player = viewer
	scene.add_child(viewer)
