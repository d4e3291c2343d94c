@tool
extends RefCounted
## Describes the running game's entities in plain values, for the editor's debugger tab.
##
## Both lists of an answer have rows of a key, a name and a value. A row of details also has its
## explanation.

const CHANNEL: StringName = &"statblock"
const QUESTION: String = "statblock:question"
const ANSWER: String = "statblock:answer"
## The most entities in one answer. The filter reaches the others.
const MAX_ENTITIES: int = 200


## Lists the entities whose path or kit contains [param filter], and all about the chosen one.
static func answer(filter: String, chosen_handle: int) -> Dictionary:
	var entities: Array[Dictionary] = []
	var details: Array[Dictionary] = []
	var matches: int = 0
	for block: StatBlock in StatWorld.entities():
		if block == null:
			continue
		if block.handle() == chosen_handle:
			details = _details(block)
		var path: String = block.get_path() if block.is_inside_tree() else block.name
		if filter.is_empty() or path.containsn(filter) or block.current_kit().containsn(filter):
			matches += 1
			if matches <= MAX_ENTITIES:
				entities.append({key = block.handle(), name = _title(block), value = block.current_kit()})
	return {time = StatWorld.now(), matches = matches, entities = entities, details = details}


static func _details(block: StatBlock) -> Array[Dictionary]:
	var rules: StatRules = StatWorld.rules()
	var rows: Array[Dictionary] = []
	for vital: StringName in rules.names(&"vital"):
		if block.has_vital(vital):
			var level: String = "%s / %s" % [_text(block.vital_value(vital)), _text(block.vital_max(vital))]
			rows.append(_row("Vitals", vital, level, _explain_vital(block, vital)))
	for attribute: StringName in rules.names(&"attribute"):
		var steps: Dictionary = block.explain(attribute)
		rows.append(_row("Attributes", attribute, _text(steps.value), steps.text))
	for instance: Dictionary in block.instances():
		rows.append(_row("Effects", instance.effect, _summary(instance), _fields(instance), instance.id))
	for ability: StringName in block.abilities():
		rows.append(_ability_row(block, ability))
	for hold: Dictionary in block.holds():
		rows.append(_row("Holds", _text(hold.name), hold.kind, _fields(hold), hold.id))
	for count: Dictionary in block.tags():
		rows.append(_row("Tags", count.tag, "×%d" % count.count, _fields(count)))
	var hit: String = block.last_hit_text()
	if not hit.is_empty():
		rows.append(_row("Hits", "Last hit", hit.get_slice("\n", 0), hit))
	return rows


static func _row(
	section: String, name: String, value: String, explanation: String, id: int = 0
) -> Dictionary:
	var key: String = "%s/%s/%d" % [section, name, id]
	return {key = key, section = section, name = name, value = value, explanation = _with_titles(explanation)}


# The library calls an entity `Entity(0v1)`, by its index and generation. A handle counts indexes from 1.
static func _with_titles(text: String) -> String:
	for mention: RegExMatch in RegEx.create_from_string(r"Entity\((\d+)v(\d+)\)").search_all(text):
		var block: StatBlock = StatWorld.block(int(mention.strings[2]) << 32 | (int(mention.strings[1]) + 1))
		if block != null:
			text = text.replace(mention.get_string(), _title(block))
	return text


static func _explain_vital(block: StatBlock, vital: StringName) -> String:
	var rules: StatRules = StatWorld.rules()
	var definition: Dictionary = rules.definition(&"vital", vital)
	var parts: PackedStringArray = [_fields(definition), _fields(block.anchor(vital))]
	var formulas: String = "%s %s" % [definition.get("max"), definition.get("regen")]
	for word: RegExMatch in RegEx.create_from_string(r"[\p{L}\p{N}_]+").search_all(formulas):
		if rules.has(&"attribute", word.get_string()):
			parts.append(block.explain(word.get_string()).text)
	return "\n\n".join(parts)


static func _ability_row(block: StatBlock, ability: StringName) -> Dictionary:
	var refusal: Dictionary = {} if block.can_activate(ability) else StatWorld.last_refusal()
	var cooldown: float = block.cooldown(ability)
	var fields: Dictionary = {
		refusal = refusal.get("message"),
		charges = block.charges(ability),
		cooldown = cooldown,
		cooldown_duration = block.cooldown_duration(ability),
		running = block.running(ability),
	}
	var state: String = "cooldown " + _text(cooldown) if cooldown > 0 else refusal.get("kind", "ready")
	return _row("Abilities", ability, state, _fields(fields))


static func _summary(instance: Dictionary) -> String:
	var parts: PackedStringArray = []
	if instance.stacks > 1:
		parts.append("×%d" % instance.stacks)
	if instance.remaining != null and is_finite(instance.remaining):
		parts.append(_text(instance.remaining) + " left")
	if instance.hold:
		parts.append("held")
	if instance.inactive:
		parts.append(instance.inactive)
	return ", ".join(parts)


static func _fields(record: Dictionary) -> String:
	var lines: PackedStringArray = []
	for key: String in record:
		var text: String = _text(record[key])
		if key not in ["id", "hold", "icon"] and text not in ["", "{  }"]:
			lines.append("%s: %s" % [key, text])
	return "\n".join(lines)


static func _text(value: Variant) -> String:
	if value is float:
		return String.num(value, 3).trim_suffix(".0")
	if value is StatBlock:
		return _title(value)
	return "" if value == null else str(value)


static func _title(block: StatBlock) -> String:
	var body: Node = block.get_parent()
	return body.name if body != null else "Entity %d" % block.handle()
