/* The user's own groups. Each line of the file is a class and its globs:
 *
 *	CLASS [symbol:|object:|image:]GLOB...
 */
#ifndef CG_CLASSES_H
#define CG_CLASSES_H

#include "libutil/error.h"
#include "libutil/hash.h"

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

#define CG_OTHER_CLASS "other"

bool cg_classes_read(struct cg_classes *classes, const char *path, struct ut_error *error);
void cg_classes_free(struct cg_classes *classes);

/* The class of the first rule that matches. Each subject has two spellings, which may be NULL. */
const char *cg_classify(const struct cg_classes *classes, const char *subjects[CG_CLASS_SUBJECTS][2]);

#endif
