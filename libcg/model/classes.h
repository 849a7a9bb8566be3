/* The user's own groups. */
#ifndef CG_MODEL_CLASSES_H
#define CG_MODEL_CLASSES_H

#include "libutil/vector.h"

enum cg_class_subject { CG_CLASS_SYMBOL, CG_CLASS_OBJECT, CG_CLASS_IMAGE, CG_CLASS_SUBJECTS };

struct cg_class_rule {
	const char *class, *glob;
	enum cg_class_subject subject;
};

struct cg_classes {
	UT_VECTOR(struct cg_class_rule) rules;
	bool uses_objects;
	char *text;
};

static inline bool cg_classes_use_objects(const struct cg_classes *classes)
{
	return classes->uses_objects;
}

/* The class of the first rule that matches. Each subject has two spellings, which may be nullptr. */
const char *cg_classify(const struct cg_classes *classes, const char *subjects[CG_CLASS_SUBJECTS][2]);

#endif
