"""A project's classes and fields."""

from django.db import transaction
from rest_framework import serializers

from labels.actions.projects import classes
from labels.actions.projects.projects import FIELD_SETTINGS, update_fields
from labels.api.operations import Call, operation
from labels.api.paging import PageQuery, page_of, serialized_page
from labels.api.serializers import StrictModelSerializer, StrictSerializer
from labels.errors import NotFound
from labels.models import Field, LabelClass
from labels.queries.reviewing.policy import class_named, class_of


class ClassSerializer(StrictModelSerializer):
    class Meta:
        model = LabelClass
        fields = ("id", "name", *classes.CLASS_SETTINGS)


class MergeSerializer(StrictSerializer):
    into = serializers.CharField(help_text="The name of the class that stays.")


class ItemField(StrictModelSerializer):
    class Meta:
        model = Field
        fields = ("id", "name", *FIELD_SETTINGS)
        read_only_fields = ("name",)


@operation("List the classes", {200: page_of(ClassSerializer)}, query=PageQuery)
def list_classes(call: Call) -> object:
    current = LabelClass.objects.filter(project=call.project, published=True, merged_into=None)
    return serialized_page(call, current, ClassSerializer)


@operation("Add a class", {201: ClassSerializer}, body=ClassSerializer)
def add_class(call: Call) -> object:
    with transaction.atomic():
        (added,) = classes.add_classes(call.project, [call.body.pop("name")], by=call.member)
        classes.update_class(added, call.member, **call.body)
    return ClassSerializer(LabelClass.objects.get(pk=added.pk)).data


@operation(
    "Rename a class, or change how the gate treats it", {200: ClassSerializer}, body=ClassSerializer
)
def change_class(call: Call, class_id: int) -> object:
    subject = class_of(call.project, class_id)
    classes.update_class(subject, call.member, **call.body)
    return ClassSerializer(LabelClass.objects.get(pk=subject.pk)).data


@operation("Merge a class into another", {200: ClassSerializer}, body=MergeSerializer)
def merge_class(call: Call, class_id: int) -> object:
    """It reads as the other at once, and this cannot be undone. The reply is the other."""
    subject, target = class_of(call.project, class_id), class_named(call.project, call.body["into"])
    classes.merge_classes(subject, target, call.member)
    return ClassSerializer(target).data


@operation("List the fields", {200: page_of(ItemField)}, query=PageQuery)
def list_fields(call: Call) -> object:
    return serialized_page(call, Field.objects.filter(project=call.project), ItemField)


@operation("Change a field's kind or use", {200: ItemField}, body=ItemField)
def change_field(call: Call, field_id: int) -> object:
    field = next((each for each in call.project.fields if each.pk == field_id), None)
    if field is None:
        raise NotFound(f"The project has no field {field_id}.")
    update_fields(call.project, {field.name: call.body}, call.member)
    return ItemField(Field.objects.get(pk=field_id)).data
