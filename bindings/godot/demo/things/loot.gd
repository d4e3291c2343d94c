class_name Loot
extends Area2D
## An item or a potion on the ground, which the hero takes by walking over it.

## The hero has taken it.
signal taken

## The item to equip. Without one, this is a potion.
@export_custom(PROPERTY_HINT_NONE, "statblock:item") var item: StringName


func _ready() -> void:
	if not item.is_empty():
		$Sprite.texture = load("res://icons/%s.svg" % StatWorld.rules().data("item", item, "icon"))
	var bobbing: Tween = create_tween().set_loops().set_trans(Tween.TRANS_SINE)
	bobbing.tween_property($Sprite, "position:y", -20.0, 0.6)
	bobbing.tween_property($Sprite, "position:y", -12.0, 0.6)
	body_entered.connect(_on_body_entered)


## Gives the picture that lies on the ground.
func texture() -> Texture2D:
	return $Sprite.texture


func _on_body_entered(body: Node2D) -> void:
	var hero: Hero = body as Hero
	if hero == null:
		return
	if item.is_empty():
		hero.stats.apply("Potion")
	else:
		hero.stats.equip(item)
	taken.emit()
	queue_free()
