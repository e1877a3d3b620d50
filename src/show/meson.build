show = declare_dependency(dependencies: [base])
